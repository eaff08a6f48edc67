//! Options for other generators. krmgen reads none of them, so it drops their uses and needs no declarations.

use prost_types::{DescriptorProto, EnumDescriptorProto, FileDescriptorProto, UninterpretedOption};
use protox::file::{File, FileResolver};

/// The package of each family of options, and the folder that it is imported from.
const FAMILIES: &[(&str, &str)] = &[
    ("gnostic.openapi.v3", "gnostic/openapi/v3"),
    ("gogoproto", "gogoproto"),
    ("grpc.gateway.protoc_gen_openapiv2.options", "protoc-gen-openapiv2/options"),
    ("grpc.gateway.protoc_gen_swagger.options", "protoc-gen-swagger/options"),
    ("openapi.v3", "openapiv3"),
];

pub fn packages<'a>() -> impl Iterator<Item = &'a str> {
    FAMILIES.iter().map(|(package, _)| *package)
}

/// Whether an import is of such options. Go projects put the path of a module before the folder.
pub fn is_declared_in(import: &str) -> bool {
    let folder = std::path::Path::new(import).parent();
    FAMILIES.iter().any(|(_, known)| folder.is_some_and(|folder| folder.ends_with(known)))
}

/// Gives the files of a resolver without those options.
pub struct Dropping<R>(pub R);

impl<R: FileResolver> FileResolver for Dropping<R> {
    fn open_file(&self, name: &str) -> Result<File, protox::Error> {
        let file = self.0.open_file(name)?;
        if !file.file_descriptor_proto().dependency.iter().any(|import| is_declared_in(import)) {
            return Ok(file);
        }
        let mut edited = file.file_descriptor_proto().clone();
        drop_from_file(&mut edited);
        // A file that is compiled already has nothing to drop, and a copy of it would lose its other options.
        Ok(if edited == *file.file_descriptor_proto() { file } else { File::from_file_descriptor_proto(edited) })
    }
}

fn is_unread(option: &UninterpretedOption) -> bool {
    let extension = option.name.first().filter(|name| name.is_extension);
    let package = extension.and_then(|name| name.name_part.trim_start_matches('.').rsplit_once('.'));
    package.is_some_and(|(package, _)| packages().any(|known| known == package))
}

// Each kind of declaration has its own type of options, and they share no trait.
macro_rules! drop_from {
    ($declarations:expr) => {
        for options in $declarations.into_iter().filter_map(|declaration| declaration.options.as_mut()) {
            options.uninterpreted_option.retain(|option| !is_unread(option));
        }
    };
}

fn drop_from_file(file: &mut FileDescriptorProto) {
    drop_from!(Some(&mut *file));
    drop_from!(&mut file.extension);
    drop_from!(&mut file.service);
    drop_from!(file.service.iter_mut().flat_map(|service| &mut service.method));
    drop_from_types(&mut file.message_type, &mut file.enum_type);
}

fn drop_from_types(messages: &mut [DescriptorProto], enums: &mut [EnumDescriptorProto]) {
    drop_from!(&mut *enums);
    drop_from!(enums.iter_mut().flat_map(|enumeration| &mut enumeration.value));
    drop_from!(&mut *messages);
    for message in messages {
        drop_from!(message.field.iter_mut().chain(&mut message.extension));
        drop_from!(&mut message.oneof_decl);
        drop_from_types(&mut message.nested_type, &mut message.enum_type);
    }
}
