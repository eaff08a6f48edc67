//! Finds the fields of the CRD's spec that give the resource's name.

use std::collections::BTreeSet;

use krmgen_definition::{Input, NamePart, Scope};
use krmgen_kind::{NamePattern, Segment};
use serde_json::{Map, Value, json};

use super::foreign::{Node, Properties, Property};
use super::likeness::{self, SURE, plain};
use super::{Draft, mentions};
use crate::Kind;
use crate::schema::JsonType;

const PLACES: [&str; 3] = ["location", "region", "zone"];
const TEXT: Node = Node::Scalar(JsonType::String);

/// The patterns of the collections that the CRD can name, if the kind has others too.
pub fn collections(kind: &Kind, spec: &Properties) -> Option<Vec<String>> {
    let identity = &kind.definition.identity;
    identity.location_field.as_ref()?;
    let is_required = |name| spec.get(name).is_some_and(|property| property.required);
    let can_name = |scope| match scope {
        Scope::Global => !is_required("region") && !is_required("zone"),
        Scope::Region => spec.contains_key("region") || spec.contains_key("location"),
        Scope::Zone => spec.contains_key("zone") || spec.contains_key("location"),
    };
    let patterns = identity.forms.iter().map(|form| &form.pattern);
    let named: Vec<_> = patterns.filter(|it| Scope::of(it).is_some_and(can_name)).map(ToString::to_string).collect();
    (1..identity.forms.len()).contains(&named.len()).then_some(named)
}

/// Settles the name's fields, and takes them out of `spec` unless the message has such a field too.
pub fn take(draft: &mut Draft<'_>, spec: &mut Properties) {
    // Some CRDs gather these in an object.
    if let Some(Property { node: Node::Object(inner), .. }) = spec.get("parent").cloned() {
        spec.remove("parent");
        spec.extend(inner.into_iter().map(|(name, property)| (format!("parent.{name}"), property)));
    }
    let mut used = BTreeSet::new();
    let mut complete = false;
    let mut gaps = Vec::new();
    for form in &draft.kind.definition.identity.forms {
        let missing = settle_form(draft, &form.pattern, spec, &mut used);
        complete |= missing.is_empty();
        gaps.push(missing);
    }
    if !complete {
        fill_gaps(draft, gaps.into_iter().min_by_key(Vec::len).unwrap_or_default());
    }
    take_id(draft, spec, &mut used);
    take_id_of_message(draft, spec);
    let definition = &draft.kind.definition;
    let is_input = |field: &prost_reflect::FieldDescriptor| {
        let is_place = matches!(definition.identity.fields.get(field.name()), Some(Input::Variable(_)));
        !is_place && !definition.rules.of("", field).output_only
    };
    let in_message =
        |name: &str| draft.kind.message.fields().any(|field| plain(field.name()) == plain(name) && is_input(&field));
    spec.retain(|name, _| !name.contains('.') && (!used.contains(name) || in_message(name)));
}

/// Works back from the id, as the model does. Returns the variables that nothing gives.
fn settle_form(
    draft: &mut Draft<'_>,
    pattern: &NamePattern,
    spec: &Properties,
    used: &mut BTreeSet<String>,
) -> Vec<String> {
    let (mut missing, mut covered, mut own) = (Vec::new(), false, BTreeSet::new());
    for (index, segment) in pattern.segments().iter().enumerate().rev().skip(1) {
        let Segment::Variable(variable) = segment else { continue };
        let word = variable.strip_suffix("_id").unwrap_or(variable);
        let is_container = index == 1 && krmgen_definition::Container::ALL.iter().any(|c| c.singular() == word);
        let is_nearest = own.is_empty() && missing.is_empty();
        let free = spec.iter().filter(|(name, _)| !own.contains(*name));
        let collection = match index.checked_sub(1).map(|before| &pattern.segments()[before]) {
            Some(Segment::Literal(collection)) => crate::naming::singular(collection),
            _ => word.to_owned(),
        };
        let best =
            |name, node| [word, &collection].map(|word| score(draft, name, node, word, is_nearest)).into_iter().max();
        let scored = free.map(|(name, property)| (best(name, &property.node).unwrap_or(0), name, property));
        let Some((score, name, property)) = scored.filter(|(score, ..)| *score > 0).max_by_key(|(score, ..)| *score)
        else {
            missing.extend((!covered && !is_container).then(|| variable.clone()));
            continue;
        };
        if score < SURE {
            draft.note(format!("guessed that spec.{name} gives {{{variable}}} of the name"));
        }
        let is_reference = property.node == Node::Reference;
        let is_place = PLACES.contains(&word);
        let shows_whole_name = !is_place && !is_container && shows_a_name_in(&property.description, &collection);
        let is_whole = !is_reference && (name == "parent" || shows_whole_name);
        let mut settings = Map::new();
        let roams = is_place && draft.kind.definition.identity.location_field.is_some();
        let usual = crate::naming::krm_name(if roams { "location" } else { word }, &[]);
        let usual = usual + if is_reference { "Ref" } else { "" };
        // Without it, an object would be global.
        settings.extend((roams && property.required).then(|| ("required".to_owned(), true.into())));
        settings.extend((*name != usual || word.contains("_id")).then(|| ("name".to_owned(), name.as_str().into())));
        settings.extend(is_whole.then(|| ("whole".to_owned(), true.into())));
        settings.extend((is_reference == is_place && !is_whole).then(|| ("ref".to_owned(), is_reference.into())));
        let everywhere =
            draft.kind.definition.identity.forms.iter().all(|form| form.pattern.variables().any(|v| v == variable));
        let implied = (is_place && everywhere && !property.required && !covered).then(|| Value::from("global"));
        if implied.is_some() && property.default.is_none() {
            draft.note(format!("spec.{name} is optional; guessed that it is `global` unless given"));
        }
        settings.extend(property.default.clone().or(implied).map(|default| ("default".to_owned(), default)));
        if is_reference && !is_place {
            let reference = draft.parent_reference(&format!("spec.{name}"), &pattern.prefix(index + 1));
            settings.extend((!reference.is_empty()).then(|| ("ref".to_owned(), reference.into())));
        }
        // What lies before a reference is left to it unless it is listed, and what follows a string must be too.
        if covered || !settings.is_empty() {
            draft.config["identity"]["variables"][variable] = settings.into();
        }
        covered |= is_reference || is_whole;
        own.insert(name.clone());
    }
    used.extend(own);
    missing
}

/// Whether `description` gives a form such as `rooms/{room}/shelves/{shelf}` for a `shelf`.
fn shows_a_name_in(description: &str, noun: &str) -> bool {
    let collection = crate::naming::plural(noun);
    mentions::paths_in(description).any(|path| path.rsplit('/').nth(1) == Some(&collection))
}

fn score(draft: &Draft<'_>, path: &str, node: &Node, word: &str, is_nearest: bool) -> usize {
    let name = path.rsplit('.').next().unwrap_or(path);
    let in_message = draft.kind.message.fields().any(|field| likeness::of_names(name, field.name(), true) >= SURE);
    let by_name = likeness::of_names(name, word, true);
    match () {
        () if *node != Node::Reference && *node != TEXT => 0,
        () if by_name > 90 => by_name,
        () if in_message => 0,
        () if by_name >= SURE => by_name,
        () if PLACES.contains(&word) => 86 * usize::from(PLACES.contains(&name)),
        () if is_nearest && likeness::without_ref(name) == "parent" => 60,
        () if *node == Node::Reference && by_name >= 45 && !name.starts_with("project") => by_name,
        () => 0,
    }
}

/// A CRD with no field for a part of the name must have meant a constant.
fn fill_gaps(draft: &mut Draft<'_>, variables: Vec<String>) {
    for variable in variables {
        if PLACES.contains(&variable.as_str()) {
            draft.note(format!("no field gives {{{variable}}} of the name; guessed that it is `global` unless given"));
            draft.config["identity"]["variables"][&variable] = json!({"default": "global"});
        } else {
            draft.note(format!("no field gives {{{variable}}} of the name; set `identity.variables.{variable}`"));
        }
    }
}

/// A CRD with no field for the id may require the field of the message that holds it.
fn take_id_of_message(draft: &mut Draft<'_>, spec: &mut Properties) {
    let identity = &draft.kind.definition.identity;
    let has_usual = identity.id_field.as_ref().is_none_or(|usual| spec.contains_key(usual));
    let holds_id =
        |name: &str| identity.fields.iter().any(|(path, input)| *input == Input::Id && plain(path) == plain(name));
    let found = spec.iter().find(|(name, property)| property.required && property.node == TEXT && holds_id(name));
    if let Some(name) = found.map(|(name, _)| name.clone()).filter(|_| !has_usual) {
        spec.remove(&name);
        draft.config["identity"]["idField"] = name.into();
    }
}

fn take_id(draft: &mut Draft<'_>, spec: &Properties, used: &mut BTreeSet<String>) {
    let identity = &draft.kind.definition.identity;
    let Some(usual) = &identity.id_field else {
        return draft.ignore_if_present(spec, "resourceID", "there is only one such resource, so it has no id", used);
    };
    let variables = identity.forms.iter().filter_map(|form| form.pattern.id_variable());
    let parameters = draft.kind.definition.methods.create.iter().flat_map(|create| &create.request);
    let parameters = parameters.filter(|(_, input)| **input == Input::Id).map(|(name, _)| plain(name));
    let names: Vec<_> = variables
        .map(|variable| plain(variable.strip_suffix("_id").unwrap_or(variable)) + "id")
        .chain(parameters)
        .collect();
    let in_message = |name: &str| draft.kind.message.fields().any(|field| plain(field.name()) == plain(name));
    let other =
        spec.iter().find(|(name, property)| property.node == TEXT && names.contains(&plain(name)) && !in_message(name));
    match other.filter(|(name, property)| *name != usual && (property.required || !spec.contains_key(usual))) {
        Some((name, _)) => {
            draft.config["identity"]["idField"] = Value::from(name.as_str());
            used.insert(name.clone());
            draft.ignore_if_present(spec, usual, &format!("spec.{name} gives the id"), used);
        }
        None => drop(used.insert(usual.clone())),
    }
    let is_used = |name: &str| {
        let mut parts = identity.forms.iter().flat_map(|form| &form.parts);
        parts.any(|part| matches!(part, NamePart::Container { field: Some(field), .. } if field == name))
    };
    for name in
        ["projectRef", "location"].into_iter().filter(|name| !is_used(name) && !in_message(likeness::without_ref(name)))
    {
        draft.ignore_if_present(spec, name, "it is not a part of the resource's name", used);
    }
}
