//! The checks that span fields: the user's CEL rules, oneofs, and the keys of lists.

use std::collections::BTreeMap;

use prost_reflect::MessageDescriptor;

use super::{Draft, field_keys};
use crate::cel;
use crate::config::{ListType, Rule};
use crate::diagnostic::{Diagnostic, suggest};
use crate::schema::paths::{self, Json};
use crate::schema::validation::is_plain;
use crate::schema::{Field, Object, Schema, Type, dotted, nested_message};
use crate::targets::Targets;

/// Matches the keys of `messages` with the messages that the resource reaches.
pub fn resolve_message_keys(draft: &mut Draft<'_>, _: &Targets) {
    let resource = draft.kind.message.clone();
    let fields = field_keys::reached_fields(&resource);
    let reached: Vec<_> = fields.iter().filter_map(nested_message).chain([resource.clone()]).collect();
    let package = format!("{}.", resource.package_name());
    let short = |message: &MessageDescriptor| message.full_name().trim_start_matches(&package).to_owned();
    for (key, mut config) in draft.settings.messages.clone() {
        let place = draft.place(&["messages", &key]);
        if let Some(message) = reached.iter().find(|message| message.full_name() == key || short(message) == key) {
            locate(draft, &["messages", &key], &mut config.rules);
            let (keys, merged) = draft.behaviors.messages.entry(message.full_name().to_owned()).or_default();
            keys.push(key);
            merged.rules.extend(config.rules);
            merged.preserve_unknown_fields |= config.preserve_unknown_fields;
        } else if draft.config.layers.0.last().is_some_and(|own| own.value()["messages"].get(&key).is_some()) {
            let known: std::collections::BTreeSet<_> = reached.iter().map(short).collect();
            draft
                .errors
                .push(place.says(format!("{} holds no message `{key}`", resource.name()), suggest(&key, known)));
        }
    }
}

/// Notes where each of `rules` was written, somewhere beneath `keys`.
pub fn locate(draft: &Draft<'_>, keys: &[&str], rules: &mut [Rule]) {
    for rule in rules {
        rule.place = draft.config.layers.place_of_text(keys, &rule.expression);
    }
}

/// Holds each rule against the fields that it names, now that those have their final names and places.
pub fn settle_rules(draft: &mut Draft<'_>, _: &Targets) {
    let schema = &mut draft.kind.schema;
    for id in 0..schema.objects.len() {
        let mut settled = |json, rules: &[Rule]| -> Vec<_> {
            rules.iter().filter_map(|rule| draft.errors.keep(settle(schema, json, rule))).collect()
        };
        let object = &schema.objects[id];
        let own = settled(Json::Object(id), &object.checks.rules);
        let of_fields: Vec<_> =
            object.fields.iter().map(|field| settled(field.json(), &field.validation.rules)).collect();
        let object = &mut schema.objects[id];
        object.checks.rules = own;
        for (field, rules) in object.fields.iter_mut().zip(of_fields) {
            field.validation.rules = rules;
        }
    }
}

fn settle(schema: &Schema, json: Json<'_>, rule: &Rule) -> Result<Rule, Diagnostic> {
    let one_line = rule.expression.split_whitespace().collect::<Vec<_>>().join(" ");
    let refuse = |cause: String, remedy: String| rule.place.clone().says(cause, remedy);
    let reads = cel::parse(&rule.expression).map_err(|why| {
        refuse(format!("`{one_line}` is not CEL: {why}"), "write an expression such as `self.min <= self.max`".into())
    })?;
    for path in &reads.paths {
        let misread = |(why, remedy)| refuse(format!("the rule cannot read `self.{}`: {why}", path.join(".")), remedy);
        schema.follow(json, path).map_err(misread)?;
    }
    if let Some(path) = &rule.field_path {
        let steps = paths::json_path(path).filter(|steps| !steps.iter().any(|step| step == paths::EACH));
        let steps = steps.ok_or_else(|| ("it is not a path of fields".to_owned(), "write it as in .period".to_owned()));
        let found = steps.and_then(|steps| schema.follow(json, &steps));
        found.map_err(|(why, remedy)| refuse(format!("`{path}` cannot be the rule's `fieldPath`: {why}"), remedy))?;
    }
    // A check of changes runs on every write, and must let through those of status and finalizers.
    let written = rule.expression.trim();
    let end = if written.contains("//") { "\n" } else { "" };
    let expression = if reads.old_self { format!("self == oldSelf || ({written}{end})") } else { written.to_owned() };
    // The API server takes no line break in a message, and by default quotes the rule.
    let message = rule.message.as_ref().map(|message| message.split_whitespace().collect::<Vec<_>>().join(" "));
    let message = message.filter(|message| !message.is_empty());
    let message = message.or_else(|| (expression != one_line).then(|| format!("failed rule: {one_line}")));
    Ok(Rule { expression, message, ..rule.clone() })
}

/// Finds the fields of the spec that exclude each other, and the keys of its lists.
pub fn infer_checks(draft: &mut Draft<'_>, _: &Targets) {
    let (schema, infer) = (&mut draft.kind.schema, draft.settings.crd.infer_validation != Some(false));
    let (mut stack, mut seen) = (vec![schema.spec], std::collections::HashSet::new());
    while let Some(id) = stack.pop() {
        if !seen.insert(id) {
            continue;
        }
        stack.extend(schema.objects[id].fields.iter().filter_map(|field| field.ty.object()));
        if infer {
            schema.objects[id].checks.oneofs = oneofs(&schema.objects[id]);
        }
        for index in 0..schema.objects[id].fields.len() {
            let field = &schema.objects[id].fields[index];
            let is_asked = match field.validation.list_type {
                Some(ListType::Map) => true,
                None if infer && !field.list_key.is_empty() => false,
                _ => continue,
            };
            match list_keys(schema, field) {
                Ok(keys) => {
                    let checks = &mut schema.objects[id].fields[index].validation;
                    (checks.list_type, checks.list_map_keys) = (Some(ListType::Map), keys);
                }
                Err(mistake) if is_asked => draft.errors.push(mistake),
                Err(_) => {}
            }
        }
    }
}

fn oneofs(object: &Object) -> Vec<Vec<String>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    // A message that is shown as `false` is not set.
    for field in object.fields.iter().filter(|field| !matches!(field.ty, Type::Presence)) {
        if let Some((arm, before)) = field.mapping().and_then(|mapping| mapping.path.split_last())
            && let Some(oneof) = arm.containing_oneof().filter(|oneof| !oneof.is_synthetic())
        {
            groups.entry((dotted(before), oneof.name().to_owned())).or_default().push(field.name.clone());
        }
    }
    groups.into_values().filter(|arms| arms.len() > 1).collect()
}

/// The keys of a list, if the API server would take them.
fn list_keys(schema: &Schema, list: &Field) -> Result<Vec<String>, Diagnostic> {
    let refuse = |cause: String, remedy: String| list.place.clone().says(cause, remedy);
    let fields = match list.json() {
        Json::List(_) if !list.schemaless => list.ty.object().map(|id| schema.objects[id].fields.as_slice()),
        _ => None,
    };
    let fields = fields.unwrap_or_default();
    let shown = |proto: &String| {
        let found = fields.iter().find(|field| field.mapping().is_some_and(|mapping| dotted(&mapping.path) == *proto));
        found.map_or(proto, |field| &field.name).clone()
    };
    let mut keys = list.validation.list_map_keys.clone();
    if keys.is_empty() {
        keys = list.list_key.iter().map(shown).collect();
    }
    if keys.is_empty() {
        return Err(refuse(format!("`{}` has `listType: map` and no keys", list.name), "add `listMapKeys`".into()));
    }
    for key in &keys {
        let field = fields.iter().find(|field| field.name == *key).ok_or_else(|| {
            let known = fields.iter().map(|field| &field.name);
            refuse(format!("the elements of `{}` have no field `{key}`", list.name), suggest(key, known))
        })?;
        if !is_plain(field.json()) || !field.required && field.default.is_none() {
            let remedy = "a key must be a scalar with `required: true` or a `default`";
            return Err(refuse(format!("`{key}` cannot be a key of `{}`", list.name), remedy.into()));
        }
    }
    Ok(keys)
}
