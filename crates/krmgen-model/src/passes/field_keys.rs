//! Matches the keys of `fields` and `status` with proto fields. A key that nothing reads is an error.

use std::collections::{BTreeMap, HashSet};

use prost_reflect::{FieldDescriptor, MessageDescriptor};

use super::Draft;
use crate::behavior::FieldSettings;
use crate::config::{FieldConfig, VariableConfig};
use crate::diagnostic::{Diagnostic, Diagnostics, Place, suggest};
use crate::schema::{self, nested_message};
use crate::targets::Targets;

pub fn resolve_field_keys(draft: &mut Draft<'_>, _: &Targets) {
    let reached = reached_fields(&draft.kind.message);
    let (fields, status) = (draft.settings.fields.clone(), draft.settings.status.clone());
    draft.behaviors.fields = resolve_section(draft, "fields", fields, &reached);
    draft.behaviors.status = resolve_section(draft, "status", status, &reached);
}

/// Every field of `message` and of the messages beneath it, each once.
pub fn reached_fields(message: &MessageDescriptor) -> Vec<FieldDescriptor> {
    let mut seen = HashSet::from([message.full_name().to_owned()]);
    let mut fields: Vec<_> = message.fields().collect();
    let mut next = 0;
    while let Some(field) = fields.get(next) {
        if let Some(inner) = nested_message(field).filter(|inner| seen.insert(inner.full_name().to_owned())) {
            fields.extend(inner.fields());
        }
        next += 1;
    }
    fields
}

fn resolve_section(
    draft: &mut Draft<'_>,
    section: &str,
    entries: BTreeMap<String, FieldConfig>,
    reached: &[FieldDescriptor],
) -> FieldSettings {
    let mut settings = FieldSettings::default();
    for (key, mut config) in entries {
        let also = config.also.iter_mut().map(|view| &mut view.validate);
        for checks in also.chain([&mut config.validate]).flatten() {
            super::rules::locate(draft, &[section, &key], &mut checks.rules);
        }
        let place = draft.place(&[section, &key]);
        let is_own = draft.config.layers.0.last().is_some_and(|own| own.value()[section].get(&key).is_some());
        let by_name = reached
            .iter()
            .find(|field| key.contains(char::is_uppercase) && is_called(field, &key, &draft.kind.message));
        match (resolve_path(&draft.kind.message, &key, place.clone()), by_name) {
            (Ok(mut path), _) => {
                check_settings(draft, section, &key, &config, path.pop().as_ref());
                settings.0.insert(key.clone(), (key, config));
            }
            (Err(_), Some(field)) => {
                check_settings(draft, section, &key, &config, Some(field));
                settings.0.insert(field.full_name().to_owned(), (key, config));
            }
            (Err(_), None) if section == "fields" && is_variable(draft, &key) => as_variable(draft, key, &config),
            (Err(error), None) if is_own => draft.errors.push(error),
            // A shared setting need not fit every kind.
            (Err(_), None) => {}
        }
    }
    merge_validation(&draft.kind.message, &mut settings);
    settings
}

/// The settings of a path replace those of `Message.field`, but what is checked everywhere is checked there too.
fn merge_validation(message: &MessageDescriptor, settings: &mut FieldSettings) {
    for path in settings.0.keys().cloned().collect::<Vec<_>>() {
        let field = schema::resolve(message, &path).and_then(|mut along| along.pop());
        let shared = field.and_then(|field| settings.0.get(field.full_name())?.1.validate.clone());
        if let (Some(shared), Some((_, own))) = (shared, settings.0.get_mut(&path)) {
            own.validate = Some(own.validate.take().unwrap_or_default().over(shared));
        }
    }
}

fn is_called(field: &FieldDescriptor, key: &str, resource: &MessageDescriptor) -> bool {
    let short = field.full_name().strip_prefix(resource.package_name()).and_then(|rest| rest.strip_prefix('.'));
    field.full_name() == key || short == Some(key)
}

fn is_variable(draft: &Draft<'_>, key: &str) -> bool {
    let patterns = &draft.resource.patterns;
    !draft.config.is_standalone()
        && patterns.iter().any(|pattern| pattern.id_variable() != Some(key) && pattern.variables().any(|v| v == key))
}

/// To its users a parent is a field like any other, so `fields` takes the variables of the name too.
fn as_variable(draft: &mut Draft<'_>, key: String, config: &FieldConfig) {
    let FieldConfig { name, reference, required, .. } = config.clone();
    if *config != (FieldConfig { name: name.clone(), reference: reference.clone(), required, ..FieldConfig::default() })
    {
        let cause = format!("`{key}` is a part of the name, which takes only `name`, `ref` and `required` here");
        draft.fail(&["fields", &key], cause, "see `identity.variables` for the rest");
    }
    draft
        .settings
        .identity
        .variables
        .insert(key, VariableConfig { name, reference, required, ..VariableConfig::default() });
}

pub fn resolve_path(message: &MessageDescriptor, path: &str, place: Place) -> Result<Vec<FieldDescriptor>, Diagnostic> {
    schema::resolve(message, path).ok_or_else(|| {
        let mut holder = Some(message.clone());
        let mut remedy = String::new();
        for name in path.split('.') {
            let Some(within) = &holder else { return place.says(format!("`{path}` goes into a scalar"), "shorten it") };
            let Some(field) = within.get_field_by_name(name) else {
                remedy = suggest(name, within.fields().map(|field| field.name().to_owned()));
                break;
            };
            holder = nested_message(&field);
        }
        place.says(format!("{} has no field `{path}`", message.name()), remedy)
    })
}

fn check_settings(
    draft: &mut Draft<'_>,
    section: &str,
    key: &str,
    config: &FieldConfig,
    field: Option<&FieldDescriptor>,
) {
    let Some(field) = field else { return };
    let mut refuse = |cause: String, remedy: &str| draft.fail(&[section, key], cause, remedy);
    let element = nested_message(field).filter(|_| field.is_list());
    if config.omit.is_some() && config.because.as_deref().is_none_or(|reason| reason.trim().is_empty()) {
        refuse(format!("`{key}` is omitted with no reason"), "add `because:`");
    }
    if config.unordered.is_some() && !field.is_list() || !config.service_keys.is_empty() && !field.is_map() {
        refuse(
            format!("`{key}` is not of the type that its settings need"),
            "`unordered` is for lists, `serviceKeys` for maps",
        );
    }
    for part in
        config.list_key.iter().filter(|part| element.as_ref().is_none_or(|e| e.get_field_by_name(part).is_none()))
    {
        refuse(
            format!("the elements of `{key}` have no field `{part}`"),
            "`listKey` names proto fields of a list's message",
        );
    }
    let entries = config.entries.iter().flat_map(|entries| entries.value.iter().chain([&entries.key]));
    for name in entries.chain(config.basic_auth.as_ref().map(|auth| &auth.name)) {
        if !crate::naming::is_field_name(name) {
            refuse(format!("`{name}` is not a name for a field"), "use letters and digits, as in `displayName`");
        }
    }
    let username = config.basic_auth.as_ref().and_then(|auth| auth.username.as_ref());
    if let Some(name) = username.filter(|name| field.parent_message().get_field_by_name(name).is_none()) {
        refuse(format!("there is no field `{name}` beside `{key}`"), "name the proto field that takes the user name");
    }
    for view in config.also.iter().chain(Some(config).filter(|_| section == "status")) {
        let flags = [view.output_only, view.immutable, view.unreadable, view.secret, view.unordered, view.required];
        if flags.iter().any(Option::is_some) || view.omit.is_some() || view.on_remove.is_some() || view.steers_writes()
        {
            refuse("`also` and `status` say only how a field is shown".to_owned(), "put its behaviour in `fields`");
        }
    }
    if section == "status" && (config.validate.is_some() || config.default.is_some()) {
        refuse("nothing in status is checked or defaulted".to_owned(), "remove `validate` and `default`");
    }
    if config.manual == Some(true) && !draft.config.has_mapper && !draft.config.is_standalone() {
        let remedy = format!("write {}/mapper.rs; see docs/hooks.md in krmgen", draft.config.folder());
        draft.fail(&[section, key], format!("`{key}` is mapped by hand, but the kind has no mapper.rs"), remedy);
    }
}

/// A key of a preset or of some defaults must fit at least one of the kinds that take it.
pub fn check_shared_keys(drafts: &[super::Staged<'_, super::Named>], errors: &mut Diagnostics) {
    let mut is_read: BTreeMap<(Place, &String, &str), bool> = BTreeMap::new();
    for draft in drafts {
        for layer in draft.config.layers.0.iter().rev().skip(1) {
            for key in layer.value()["messages"].as_object().into_iter().flat_map(|entries| entries.keys()) {
                let fits = draft.behaviors.messages.values().any(|(keys, _)| keys.contains(key));
                *is_read.entry((layer.place(&["messages", key]), key, "message")).or_default() |= fits;
            }
            for (section, settings) in [("fields", &draft.behaviors.fields), ("status", &draft.behaviors.status)] {
                for key in layer.value()[section].as_object().into_iter().flat_map(|entries| entries.keys()) {
                    let fits = settings.0.values().any(|(written, _)| written == key) || is_variable(draft, key);
                    *is_read.entry((layer.place(&[section, key]), key, "field")).or_default() |= fits;
                }
            }
        }
    }
    for ((place, key, what), _) in is_read.into_iter().filter(|(_, read)| !read) {
        errors.push(
            place.says(format!("no kind that takes these settings has a {what} `{key}`"), "correct it, or remove it"),
        );
    }
}
