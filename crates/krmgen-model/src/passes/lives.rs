//! The settings for resources whose life is not a plain Create, Get and Delete.

use krmgen_definition::{AnnotationEffect, FieldRules, IdSource, Identity, Input, Text, Vacancy, Wording};
use krmgen_kind::NamePattern;
use prost_reflect::Kind;
use serde_json::Value;

use super::Draft;
use crate::config::{AbsentWhenConfig, AddedType, AnnotationEffectConfig, RouteConfig};
use crate::diagnostic::suggest;
use crate::resource::is_string;
use crate::resource::requests::Inputs;
use crate::schema;
use crate::targets::Targets;

/// Reports each word of `text` that is not a part of the name, a top-level field or one of `others`.
pub fn check_text(draft: &mut Draft<'_>, keys: &[&str], text: &Text, others: &[&str]) {
    let variables = draft.resource.patterns.iter().flat_map(NamePattern::variables);
    let mut known: Vec<_> = variables.chain(Identity::WORDS).chain(others.iter().copied()).map(str::to_owned).collect();
    known.extend(known.iter().any(|word| word == "zone").then(|| "region".to_owned()));
    known.extend(draft.kind.message.fields().filter(is_string).map(|field| field.name().to_owned()));
    for word in text.words().filter(|word| !known.iter().any(|known| known == word)) {
        draft.fail(keys, format!("`{{{word}}}` is not a part of the name or a string field"), suggest(word, &known));
    }
}

/// Settles how the name is made from the id, and how the service spells it.
pub fn read_name_settings(draft: &mut Draft<'_>, _: &Targets) {
    let config = draft.settings.identity.clone();
    let (id_template, service_name) = (config.id_template.map(Text), config.service_name.map(Text));
    if let Some(template) = &id_template {
        let keys = ["identity", "idTemplate"];
        let starts_with_id = template.words().next() == Some("id");
        if !starts_with_id || draft.kind.definition.identity.id != IdSource::Client {
            let remedy = "write it as in `{id}@{farm}.example.com`, and set `identity.id: client`";
            draft.fail(&keys, "the template's first word must be an `{id}` that the client picks", remedy);
        }
        template.words().skip(1).for_each(|variable| super::identity::check_variable(draft, &keys, variable));
    }
    let parent_id_template = config.parent_id_template.map(Text);
    for variable in parent_id_template.iter().flat_map(Text::words).filter(|word| *word != "id") {
        super::identity::check_variable(draft, &["identity", "parentIdTemplate"], variable);
    }
    if let Some(text) = &service_name {
        check_text(draft, &["identity", "serviceName"], text, &[]);
    }
    draft.check_paths(&["identity", "parentField"], &config.parent_field);
    let identity = &mut draft.kind.definition.identity;
    identity.id_template = id_template;
    identity.parent_id_template = parent_id_template;
    identity.takes_unready_referents = draft.settings.wait_for_ready == Some(false);
    identity.service_name = service_name;
    identity.parent_field = config.parent_field;
    let mut fields = identity.fields.clone();
    respell(identity, &mut fields, false);
    identity.fields = fields;
}

/// Has `inputs` take the name as the service spells it, and for a create the id less its template.
pub fn respell(identity: &Identity, inputs: &mut Inputs, is_create: bool) {
    for input in inputs.values_mut() {
        let text = match input {
            Input::Name => identity.service_name.clone(),
            Input::Id if is_create && identity.id_template.is_some() => Some(Text("{shortId}".into())),
            _ => None,
        };
        if let Some(text) = text {
            *input = Input::Text(Wording::of(text));
        }
    }
}

/// The values that the flag or enum at a proto path can have, as text.
fn values_at(draft: &Draft<'_>, path: &str) -> Vec<String> {
    let field = schema::resolve(&draft.kind.message, path).and_then(|mut along| along.pop());
    match field.filter(|field| !field.is_list()).map(|field| field.kind()) {
        Some(Kind::Bool) => vec!["false".into(), "true".into()],
        Some(Kind::Enum(values)) => values.values().map(|value| value.name().to_owned()).collect(),
        _ => Vec::new(),
    }
}

/// A converted REST API has strings for its enums.
fn is_string_at(draft: &Draft<'_>, path: &str) -> bool {
    schema::resolve(&draft.kind.message, path).and_then(|mut along| along.pop()).is_some_and(|field| is_string(&field))
}

/// The value that a route gives its field, as text.
pub fn value_set_by(draft: &mut Draft<'_>, route: &RouteConfig) -> Option<String> {
    let value =
        route.sets.as_ref().map(|value| value.as_str().map_or_else(|| Value::to_string(value), str::to_owned))?;
    if matches!(&route.fields[..], [field] if is_string_at(draft, field)) {
        return Some(value);
    }
    let known = if let [field] = &route.fields[..] { values_at(draft, field) } else { Vec::new() };
    if known.is_empty() {
        draft.fail(&["methods", "routes"], "`sets` needs one field, a flag or an enum", "correct `fields`");
    } else if !known.contains(&value) {
        draft.fail(&["methods", "routes"], format!("{} cannot set `{value}`", route.name), suggest(&value, &known));
    }
    Some(value)
}

pub fn find_vacancy(draft: &mut Draft<'_>, _: &Targets) {
    let Some(AbsentWhenConfig { unset, field, values }) = draft.settings.absent_when.clone() else { return };
    let keys = ["absentWhen"];
    draft.check_paths(&keys, unset.iter().chain(&field));
    draft.kind.definition.methods.vacancy = match field {
        None if !unset.is_empty() && values.is_empty() => Some(Vacancy::Unset(unset)),
        Some(field) if unset.is_empty() && !values.is_empty() => {
            let (known, is_open) = (values_at(draft, &field), is_string_at(draft, &field));
            for value in values.iter().filter(|value| !is_open && !known.contains(value)) {
                draft.fail(&keys, format!("`{field}` has no value `{value}`"), suggest(value, &known));
            }
            Some(Vacancy::State { field, values })
        }
        _ => return draft.fail(&keys, "it does not say one thing", "give `unset`, or else `field` and `values`"),
    };
}

/// Objects that could each change one resource would undo each other's work.
pub fn allow_sharing(draft: &mut Draft<'_>, _: &Targets) {
    let methods = &mut draft.kind.definition.methods;
    methods.shared = draft.settings.shared;
    if methods.shared && (methods.update.is_some() || !methods.routes.is_empty()) {
        draft.fail(&["shared"], "objects that share a resource cannot each update it", "remove `shared`");
    }
}

pub fn read_annotations(draft: &mut Draft<'_>, _: &Targets) {
    for (name, values) in draft.settings.annotations.clone() {
        for config in values.into_values() {
            if let AnnotationEffectConfig::Gives(field) = config
                && draft.settings.added_fields.get(&field).is_none_or(|added| added.field_type != AddedType::String)
            {
                draft.fail(&["annotations", &name], format!("`{field}` is no added string"), "put it in `addedFields`");
            }
        }
    }
    let effect = |(value, config)| {
        let effect = match config {
            AnnotationEffectConfig::Nothing => AnnotationEffect::Nothing,
            AnnotationEffectConfig::Abandon => AnnotationEffect::Abandon,
            AnnotationEffectConfig::Ignored(why) => AnnotationEffect::Ignored(why),
            AnnotationEffectConfig::Gives(field) => AnnotationEffect::Gives(field),
        };
        (value, effect)
    };
    let annotations = draft.settings.annotations.clone().into_iter();
    draft.kind.definition.methods.annotations =
        annotations.map(|(name, values)| (name, values.into_iter().map(effect).collect())).collect();
    for (key, extra) in draft.settings.extra_fields.clone().into_iter().filter(|(_, it)| !it.effects.is_empty()) {
        let is_string = extra.reference.is_none() && extra.sketch.is_none_or(|sketch| sketch == "string");
        match key.strip_prefix("spec.").filter(|_| is_string) {
            Some(path) => {
                let values = extra.effects.into_iter().map(effect).collect();
                draft.kind.definition.methods.spec_effects.insert(path.to_owned(), values);
            }
            None => draft.fail(&["extraFields", &key], "`effects` needs a string in the spec", "remove it"),
        }
    }
}

pub fn read_mock_values(draft: &mut Draft<'_>, _: &Targets) {
    for (field, text) in draft.settings.mock_values.clone() {
        let (keys, text) = (["mockValues", &field], Text(text));
        check_text(draft, &keys, &text, &["selfName", "number", "projectNumber"]);
        match rules_of(draft, &field) {
            Some(rules) => rules.mock_value = Some(text),
            None => draft.fail(&keys, format!("there is no top-level field `{field}`"), "correct it, or remove it"),
        }
    }
}

/// The entry of a top-level field in the table of rules, which is made if need be.
pub fn rules_of<'d>(draft: &'d mut Draft<'_>, name: &str) -> Option<&'d mut FieldRules> {
    let rules = &mut draft.kind.definition.rules;
    let present = rules.of(name, &draft.kind.message.get_field_by_name(name)?).clone();
    Some(rules.0.entry(name.to_owned()).or_insert(present))
}
