//! Copies fields from one message of a compiled pool to another, with their options.

use std::collections::BTreeMap;
use std::error::Error;

use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage, FieldDescriptor, MessageDescriptor, ReflectMessage, Value};
use prost_types::{FieldDescriptorProto, FileDescriptorProto, OneofDescriptorProto};

use super::additions::FIRST_INFERRED;

type Outcome<T> = Result<T, Box<dyn Error>>;

/// Each of `wanted` is the message to copy to, the copy's name, and the original.
pub fn copy_fields(
    pool: &DescriptorPool,
    wanted: impl Iterator<Item = (MessageDescriptor, String, FieldDescriptor)>,
) -> Outcome<DescriptorPool> {
    // Typed descriptors would drop the extensions in their options.
    let mut edited: BTreeMap<String, DynamicMessage> = BTreeMap::new();
    for (message, name, source) in wanted {
        let file = message.parent_file();
        if !edited.contains_key(file.name()) {
            let decoded = DynamicMessage::decode(FileDescriptorProto::default().descriptor(), &*file.encode_to_vec())?;
            edited.insert(file.name().to_owned(), decoded);
        }
        let file = edited.get_mut(file.name()).ok_or("no file")?;
        import(file, message.parent_file().name(), &source)?;
        append(message_at(file, message.path()).ok_or("no message")?, &name, &source)?;
    }
    if edited.is_empty() {
        return Ok(pool.clone());
    }
    let mut set = Vec::new();
    for file in pool.files() {
        let encoded = edited.get(file.name()).map_or_else(|| file.encode_to_vec(), Message::encode_to_vec);
        prost::encoding::bytes::encode(1, &encoded, &mut set);
    }
    Ok(DescriptorPool::decode(&*set)?)
}

/// The two files may then import each other, which is of no matter once they are compiled.
fn import(file: &mut DynamicMessage, own: &str, source: &FieldDescriptor) -> Outcome<()> {
    let kind = source.kind();
    let home = kind
        .as_message()
        .map(MessageDescriptor::parent_file)
        .or(kind.as_enum().map(prost_reflect::EnumDescriptor::parent_file));
    let imports = list(file, "dependency")?;
    let missing = home.map(|home| home.name().to_owned()).filter(|home| home != own).map(Value::String);
    imports.extend(missing.filter(|missing| !imports.contains(missing)));
    Ok(())
}

fn message_at<'a>(file: &'a mut DynamicMessage, path: &[i32]) -> Option<&'a mut DynamicMessage> {
    path.chunks(2).try_fold(file, |holder, step| {
        let members = holder.get_field_by_number_mut(step[0].try_into().ok()?)?.as_list_mut()?;
        members.get_mut(usize::try_from(*step.get(1)?).ok()?)?.as_message_mut()
    })
}

fn append(message: &mut DynamicMessage, name: &str, source: &FieldDescriptor) -> Outcome<()> {
    let fields = list(message, "field")?;
    let is_called = |member: &Value, name: &str| {
        member.as_message().and_then(|it| it.get_field_by_name("name")).is_some_and(|it| it.as_str() == Some(name))
    };
    // Another kind has the same message.
    if fields.iter().any(|field| is_called(field, name)) {
        return Ok(());
    }
    let number = i32::try_from(FIRST_INFERRED)? + i32::try_from(fields.len())?;
    let oneof_index = match source.containing_oneof() {
        None => None,
        Some(oneof) => {
            let own = if oneof.is_synthetic() { format!("_{name}") } else { format!("{}_choice", oneof.name()) };
            let oneofs = list(message, "oneof_decl")?;
            let index = oneofs.iter().position(|known| is_called(known, &own)).unwrap_or(oneofs.len());
            if index == oneofs.len() {
                oneofs.push(Value::Message(
                    OneofDescriptorProto { name: Some(own), options: None }.transcode_to_dynamic(),
                ));
            }
            Some(index.try_into()?)
        }
    };
    let original = source.field_descriptor_proto().clone();
    let declared = FieldDescriptorProto {
        name: Some(name.into()),
        number: Some(number),
        json_name: None,
        oneof_index,
        options: None,
        ..original
    };
    let mut encoded = declared.encode_to_vec();
    prost::encoding::bytes::encode(8, &source.options().encode_to_vec(), &mut encoded);
    list(message, "field")?.push(Value::Message(DynamicMessage::decode(declared.descriptor(), &*encoded)?));
    Ok(())
}

fn list<'a>(holder: &'a mut DynamicMessage, field: &str) -> Outcome<&'a mut Vec<Value>> {
    Ok(holder.get_field_by_name_mut(field).and_then(Value::as_list_mut).ok_or("no such list")?)
}
