//! Small APIs for the tests of calls.

use krmgen_definition::find_method;
use prost_reflect::{DescriptorPool, MethodDescriptor};
use protox::file::{ChainFileResolver, File, FileResolver, GoogleFileResolver, IncludeFileResolver};

const IMPORTS: [&str; 8] = [
    "api/annotations",
    "api/routing",
    "protobuf/any",
    "protobuf/field_mask",
    "protobuf/struct",
    "protobuf/timestamp",
    "protobuf/wrappers",
    "rpc/status",
];

struct Source(String);

impl FileResolver for Source {
    fn open_file(&self, name: &str) -> Result<File, protox::Error> {
        match name {
            "test.proto" => File::from_source(name, &self.0),
            _ => Err(protox::Error::file_not_found(name)),
        }
    }
}

/// Compiles messages and a service `Library`, with the usual imports.
pub fn compile(declarations: &str) -> DescriptorPool {
    let imports = IMPORTS.map(|name| format!("import \"google/{name}.proto\";")).concat();
    let mut files = ChainFileResolver::new();
    files.add(Source(format!("syntax = \"proto3\"; {imports} {declarations}")));
    files.add(IncludeFileResolver::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../protos").into()));
    files.add(GoogleFileResolver::new());
    protox::Compiler::with_file_resolver(files).open_file("test.proto").unwrap().descriptor_pool()
}

pub fn method(pool: &DescriptorPool, name: &str) -> MethodDescriptor {
    find_method(pool, &format!("Library.{name}")).unwrap()
}
