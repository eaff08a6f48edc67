//! Checks the settings that say how a field is sent, and what the service makes of it.

use krmgen_definition::{Input, fill_default};
use prost_reflect::{DynamicMessage, FieldDescriptor, Kind};
use serde_json::Value;

use super::{Draft, field_keys};
use crate::config::FieldConfig;
use crate::diagnostic::suggest;
use crate::schema::{self, Leaf, element_kind};
use crate::targets::Targets;

/// What a default may name, besides the variables of the resource's name.
const WORDS: [&str; 5] = ["name", "parent", "id", "container", "containerKind"];

pub fn check_fields(draft: &mut Draft<'_>, _: &Targets) {
    let reached = field_keys::reached_fields(&draft.kind.message);
    for (path, (key, config)) in draft.behaviors.fields.0.clone() {
        let by_name = || reached.iter().find(|field| field.full_name() == path).cloned();
        let field = schema::resolve(&draft.kind.message, &path).and_then(|mut along| along.pop()).or_else(by_name);
        if let Some(field) = field.filter(|_| config.steers_writes()) {
            check_types(draft, &key, &config, &field);
            check_siblings(draft, &key, &config, &field);
            check_default(draft, &key, &config, &field);
        }
    }
}

fn check_types(draft: &mut Draft<'_>, key: &str, config: &FieldConfig, field: &FieldDescriptor) {
    let (kind, methods) = (element_kind(field), &draft.kind.definition.methods);
    let has_words = kind == Kind::String || kind.as_enum().is_some();
    let has_members = field.is_list() && (has_words || !config.list_key.is_empty());
    let can_update = methods.update.is_some() || !methods.routes.is_empty();
    for (setting, is_wrong, needs) in [
        ("alias", config.alias && kind != Kind::String, "a string"),
        ("readsAs", !config.reads_as.is_empty() && !has_words, "a string or an enum"),
        ("serviceMembers", !config.service_members.is_empty() && !has_members, "a list of strings, or a `listKey`"),
        ("advancesBy", config.advances_by.is_some() && Leaf::of(&kind) != Some(Leaf::Timestamp), "a timestamp"),
        ("sentAfterCreate", config.sent_after_create && !can_update, "a method that updates the resource"),
    ] {
        if is_wrong {
            draft.fail(&["fields", key, setting], format!("`{setting}` on `{key}` needs {needs}"), "remove it");
        }
    }
    let Some(values) = kind.as_enum() else { return };
    let words = config.reads_as.iter().flat_map(|(sent, read)| read.iter().chain([sent]));
    for word in words.filter(|word| !word.ends_with('*') && values.get_value_by_name(word).is_none()) {
        let remedy = suggest(word, values.values().map(|value| value.name().to_owned()));
        draft.fail(&["fields", key, "readsAs"], format!("`{key}` has no value `{word}`"), remedy);
    }
}

fn check_siblings(draft: &mut Draft<'_>, key: &str, config: &FieldConfig, field: &FieldDescriptor) {
    let holder = field.parent_message();
    for path in &config.excludes {
        let found = field_keys::resolve_path(holder, path, draft.place(&["fields", key, "excludes"]));
        if draft.errors.keep(found).is_some_and(|along| along.first() == Some(field)) {
            draft.fail(&["fields", key, "excludes"], format!("`{key}` excludes itself"), "name a field beside it");
        }
    }
    if let Some(period) = &config.advances_by
        && holder.get_field_by_name(period).is_none_or(|period| Leaf::of(&period.kind()) != Some(Leaf::Duration))
    {
        let cause = format!("there is no duration `{period}` beside `{key}`");
        draft.fail(&["fields", key, "advancesBy"], cause, "name the proto field that holds the period");
    }
}

fn check_default(draft: &mut Draft<'_>, key: &str, config: &FieldConfig, field: &FieldDescriptor) {
    let Some(default) = &config.create_default else { return };
    let variables = draft.resource.patterns.iter().flat_map(krmgen_kind::NamePattern::variables);
    let known: Vec<_> = variables.chain(WORDS).map(str::to_owned).collect();
    let (cause, remedy) = match fill_default(default, &|word| known.iter().find(|known| *known == word).cloned()) {
        Err(word) => (format!("the name has no part `{word}`"), suggest(&word, &known)),
        Ok(value) => {
            let members = Value::from_iter([(field.name(), value)]);
            let Err(error) = DynamicMessage::deserialize(field.parent_message().clone(), members) else { return };
            (format!("{default} does not fit `{key}`: {error}"), "write the value as proto JSON".to_owned())
        }
    };
    draft.fail(&["fields", key, "createDefault"], cause, remedy);
}

pub fn check_mask(draft: &mut Draft<'_>, _: &Targets) {
    let methods = draft.kind.definition.methods.clone();
    draft.check_paths(&["mask", "leaves"], methods.mask.leaves.iter().filter(|path| *path != "*"));
    for option in &methods.mask.options {
        if !matches!(methods.update.as_ref().and_then(|update| update.request.get(option)), Some(Input::Spec(_))) {
            let remedy = format!("add `{option}: {{spec: PATH}}` to `methods.update.request`");
            draft.fail(&["mask", "options"], format!("Update takes no `{option}` from the spec"), remedy);
        }
    }
}
