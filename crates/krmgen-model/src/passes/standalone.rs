//! The steps that only a standalone kind takes. It has no service, and its status is all the user's.

use std::collections::HashSet;

use prost_reflect::{DescriptorPool, Kind, MessageDescriptor};
use prost_types::field_descriptor_proto::{Label, Type as ProtoType};
use prost_types::{DescriptorProto, FieldDescriptorProto, FileDescriptorProto};

use super::Draft;
use crate::config::KindConfig;
use crate::diagnostic::Diagnostic;
use crate::naming;
use crate::proposal::find_message;
use crate::schema::{Field, Leaf, Type};
use crate::targets::Targets;

/// The message that the kind's paths start from. For `specMessage` and `statusMessage` it is made here, with the
/// fields `spec` and `status`, so that the other passes see one message as they do for any kind.
pub fn root_message(config: &KindConfig, pool: &DescriptorPool) -> Result<MessageDescriptor, Diagnostic> {
    let named = |key: &str, name: &str| find_message(pool, name, config.layers.place(&[key]));
    let settings = &config.settings;
    let mut root = DescriptorProto::default();
    let mut file = FileDescriptorProto { name: Some("krmgen/object.proto".to_owned()), ..Default::default() };
    for (number, name, message) in [(1, "spec", &settings.spec_message), (2, "status", &settings.status_message)] {
        let Some(message) = message else { continue };
        let key = format!("{name}Message");
        let message = named(&key, message)?;
        if Leaf::of(&Kind::Message(message.clone())).is_some() {
            let cause = format!("{} is shown as one value, so it cannot be a {name}", message.full_name());
            return Err(config.layers.place(&[&key]).says(cause, "make it a field of a message of your own"));
        }
        file.package.get_or_insert_with(|| message.package_name().to_owned());
        file.dependency.push(message.parent_file().name().to_owned());
        root.field.push(FieldDescriptorProto {
            name: Some(name.to_owned()),
            number: Some(number),
            label: Some(Label::Optional.into()),
            r#type: Some(ProtoType::Message.into()),
            type_name: Some(format!(".{}", message.full_name())),
            ..FieldDescriptorProto::default()
        });
    }
    if root.field.is_empty() {
        return named("message", &config.message);
    }
    // Diagnostics show this name.
    let mut taken = pool.all_messages().map(|message| message.name().to_owned()).collect();
    let stem = if naming::is_kind(&config.kind) { config.kind.as_str() } else { "" };
    root.name = Some(naming::claim(&mut taken, &format!("{stem}Object")));
    let (mut pool, name) = (pool.clone(), format!("{}.{}", file.package(), root.name()));
    file.dependency.dedup();
    file.message_type.push(root);
    let place = config.layers.place(&[]);
    pool.add_file_descriptor_proto(file)
        .map_err(|error| place.clone().says(error.to_string(), "rename that in the protos"))?;
    find_message(&pool, &name, place)
}

/// With messages of their own, the spec and the status are what the root's two fields hold.
pub fn lift_parts(draft: &mut Draft<'_>, _: &Targets) {
    if draft.settings.message.is_some() {
        return;
    }
    let schema = &mut draft.kind.schema;
    for (root, name) in [(schema.spec, "spec"), (schema.status, "status")] {
        // Fields that were moved to the top have longer paths, and stay.
        let is_part = |field: &Field| field.mapping().is_some_and(|mapping| mapping.path.len() == 1);
        let (parts, moved): (Vec<_>, Vec<_>) =
            std::mem::take(&mut schema.objects[root].fields).into_iter().partition(is_part);
        for part in parts {
            let (Some(mapping), Some(inner)) = (part.mapping(), part.ty.object()) else { continue };
            // The status would otherwise show the outputs of the spec's message.
            if mapping.path[0].name() == name {
                let mut checks = schema.objects[inner].checks.clone();
                checks.rules.extend_from_slice(&part.validation.rules);
                checks.open |= part.open;
                schema.objects[root].fields = schema.fields_through(&mapping.path[0], inner);
                schema.objects[root].checks = checks;
                draft.settings.crd.require_spec = draft.settings.crd.require_spec.or(part.required.then_some(true));
            }
        }
        schema.objects[root].fields.extend(moved);
    }
}

/// Fits the types to an operator that reads them with serde, and has no proto to map them to.
pub fn simplify_types(draft: &mut Draft<'_>, _: &Targets) {
    let schema = &mut draft.kind.schema;
    schema.tidy();
    let taken: HashSet<_> = schema.objects.iter().map(|object| object.name.clone()).collect();
    for object in &mut schema.objects {
        if let Some(bare) = object.name.strip_suffix("ObservedState") {
            object.name = if taken.contains(bare) { format!("{bare}Status") } else { bare.to_owned() };
        }
        object.fields.iter_mut().for_each(|field| narrow_unsigned(&mut field.ty));
    }
}

/// The API server's integers are signed. A managed kind takes a string for the rest, which serde would not.
fn narrow_unsigned(ty: &mut Type) {
    match ty {
        Type::Leaf(leaf @ Leaf::Uint64) => *leaf = Leaf::Int64,
        Type::List(inner)
        | Type::Map(inner)
        | Type::Wrapped(inner)
        | Type::Single(inner)
        | Type::Unwrapped(_, inner) => {
            narrow_unsigned(inner);
        }
        _ => {}
    }
}

/// All that the status message holds is an output.
pub fn mark_status(draft: &mut Draft<'_>, _: &Targets) {
    let status = draft.kind.message.get_field_by_name("status").filter(|_| draft.settings.message.is_none());
    if let Some(field) = status {
        let rules = krmgen_definition::FieldRules { output_only: true, ..Default::default() };
        draft.behaviors.inferred.borrow_mut().insert(field.full_name().to_owned(), rules);
        draft.explain_role(field.full_name(), crate::explanation::Role::Status, draft.setting(&["statusMessage"]));
    }
}
