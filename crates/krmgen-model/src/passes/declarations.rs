//! What each field is for, for the fuzzer. This reads the rules, not the schema, so the fuzzer checks the schema too.

use krmgen_kind::fuzzer::{Category, Limit, Role};
use prost_reflect::FieldDescriptor;

use super::{Draft, field_keys};
use crate::config::{FieldConfig, Omission, ShownAs};
use crate::schema::{self, Leaf, element_kind, nested_message};
use crate::targets::Targets;

pub fn declare_fields(draft: &mut Draft<'_>, _: &Targets) {
    let message = draft.kind.message.clone();
    let behaviors = &draft.behaviors;
    let mut paths: Vec<_> = message.fields().map(|field| field.name().to_owned()).collect();
    let configured = behaviors
        .fields
        .0
        .keys()
        .chain(behaviors.status.0.keys())
        .chain(&draft.reserved)
        .chain(behaviors.implied.keys());
    let mut nested: Vec<_> = configured.filter(|path| path.contains('.')).cloned().collect();
    nested.sort();
    nested.dedup();
    paths.extend(nested);
    let by_path = paths.into_iter().filter_map(|path| Some((schema::resolve(&message, &path)?.pop()?, Some(path))));
    // The resource's own fields have a full name only where it holds itself.
    let reached = field_keys::reached_fields(&message);
    let holds_itself = reached.iter().any(|field| nested_message(field).as_ref() == Some(&message));
    let by_name = reached.into_iter().filter(|field| holds_itself || *field.parent_message() != message);

    let (mut roles, mut limits) = (Vec::new(), Vec::new());
    for (field, path) in by_path.chain(by_name.map(|field| (field, None))) {
        let key = path.clone().unwrap_or_else(|| field.full_name().to_owned());
        roles.extend(roles_of(draft, &field, path.as_deref()).into_iter().map(|role| (key.clone(), role)));
        for (_, config) in
            [&behaviors.fields, &behaviors.status].into_iter().filter_map(|s| s.of(path.as_deref(), &field))
        {
            limits.extend(limits_of(&field, config).map(|limit| (key.clone(), limit)));
            let dropped = nested_message(&field)
                .filter(|_| config.unwrap.is_some())
                .into_iter()
                .flat_map(|m| m.fields().collect::<Vec<_>>());
            for sibling in dropped.filter(|sibling| Some(sibling.name()) != config.unwrap.as_deref()) {
                let key = path
                    .as_ref()
                    .map_or_else(|| sibling.full_name().to_owned(), |path| format!("{path}.{}", sibling.name()));
                roles.push((key, Role::Unimplemented(Category::Internal)));
            }
        }
        if behaviors.rules(path.as_deref(), &field).secret && Leaf::of(&element_kind(&field)) == Some(Leaf::Bytes) {
            limits.push((key, Limit::Text));
        }
    }
    (draft.kind.roles, draft.kind.limits) = (roles, limits);
}

/// With none, a field has the roles of its parent.
fn roles_of(draft: &Draft<'_>, field: &FieldDescriptor, path: Option<&str>) -> Vec<Role> {
    let (behaviors, definition) = (&draft.behaviors, &draft.kind.definition);
    let rules = behaviors.rules(path, field);
    if behaviors.is_omitted(path, field) || rules.secret && rules.output_only {
        let omission = behaviors.fields.of(path, field).and_then(|(_, config)| config.omit);
        let is_open = omission == Some(Omission::NotYetTriaged);
        return vec![Role::Unimplemented(if is_open { Category::NotYetTriaged } else { Category::Internal })];
    }
    let along = path.and_then(|path| schema::resolve(&draft.kind.message, path)).unwrap_or_default();
    if (1..along.len()).any(|end| behaviors.rules(Some(&schema::dotted(&along[..end])), &along[end - 1]).output_only) {
        return vec![if rules.secret { Role::Unimplemented(Category::Internal) } else { Role::Status }];
    }
    let is_asked_for = behaviors.status.of(path, field).is_some() && !rules.secret;
    let is_top_level = path.is_some_and(|path| !path.contains('.'));
    let own = match path.filter(|path| draft.reserved.contains(*path)) {
        Some(path) if definition.identity.fields.contains_key(path) => Some(Role::Identity),
        Some(_) if is_asked_for => None,
        Some(path) if definition.tokens().any(|token| token == path) => Some(Role::Unimplemented(Category::Etag)),
        Some(_) => Some(Role::Unimplemented(Category::Labels)),
        None if rules.output_only => return vec![Role::Status],
        // A path hides the full name, so it must repeat what that would have said.
        None if is_top_level
            || rules.secret
            || is_asked_for
            || path.is_some() && !roles_of(draft, field, None).is_empty() =>
        {
            Some(Role::Spec)
        }
        None => None,
    };
    own.into_iter().chain(is_asked_for.then_some(Role::Status)).collect()
}

fn limits_of(field: &FieldDescriptor, config: &FieldConfig) -> impl Iterator<Item = Limit> {
    let inner =
        nested_message(field).zip(config.unwrap.as_ref()).and_then(|(message, name)| message.get_field_by_name(name));
    let leaf = Leaf::of(&element_kind(inner.as_ref().unwrap_or(field)));
    let declared = (!config.values.is_empty() && matches!(leaf, Some(Leaf::Enum(_)))).then_some(Limit::Declared);
    let shown =
        [config.shown_as, config.item_type].into_iter().flatten().filter_map(move |shown_as| match (shown_as, &leaf) {
            (ShownAs::Single, _) => Some(Limit::AtMostOne),
            (ShownAs::Text, _) => Some(Limit::Text),
            (ShownAs::Json, None) => Some(Limit::ProtoJson),
            (ShownAs::Boolean, None) => Some(Limit::Presence),
            (ShownAs::Boolean, Some(Leaf::String)) => Some(Limit::Boolean),
            (ShownAs::Integer, Some(Leaf::String | Leaf::Float | Leaf::Double | Leaf::Uint64)) => Some(Limit::Integer),
            (ShownAs::Number, Some(Leaf::String)) => Some(Limit::Number),
            _ => None,
        });
    shown.chain(declared)
}
