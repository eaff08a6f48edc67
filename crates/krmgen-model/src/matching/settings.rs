//! Turns pairs of fields into the fewest settings that give them.

use std::collections::{BTreeMap, BTreeSet};

use heck::ToUpperCamelCase;
use krmgen_definition::Input;
use krmgen_kind::NamePattern;
use serde_json::{Map, Value, json};

use super::fields::{Pair, is_flag};
use super::foreign::{Node, Property};
use super::likeness::{self, SURE};
use super::{Draft, descriptions};
use crate::naming;
use crate::protos::annotations;
use crate::schema::builder::reference_name;
use crate::schema::{JsonType, Leaf, dotted, element_kind};

type Settings = Map<String, Value>;

/// The spellings that save more renames than they cost.
pub fn acronyms<'a>(pairs: impl Iterator<Item = &'a Pair>, given: &[String]) -> Vec<String> {
    let mut votes: BTreeMap<String, BTreeMap<&str, usize>> = BTreeMap::new();
    for pair in pairs {
        let names = pair.krm.last().zip(pair.proto.last());
        for spelling in names.map(|(krm, field)| likeness::spellings(krm, field.name())).unwrap_or_default() {
            *votes.entry(spelling.to_lowercase()).or_default().entry(spelling).or_default() += 1;
        }
    }
    let winners = votes.into_iter().filter_map(|(word, spellings)| {
        let usual = word.to_upper_camel_case();
        let (best, _) = spellings.into_iter().max_by_key(|(spelling, count)| (*count, *spelling == usual))?;
        // A converted API has `i_p` for IP, whose letters are no words.
        (best != usual
            && best.starts_with(char::is_uppercase)
            && !given.iter().any(|known| known.eq_ignore_ascii_case(best)))
        .then(|| best.to_owned())
    });
    winners.collect()
}

pub fn write_spec(draft: &mut Draft<'_>, pairs: &[Pair]) {
    let definition = &draft.kind.definition;
    let mut ignored: Vec<&[String]> = Vec::new();
    let mut entries: BTreeMap<String, Settings> = BTreeMap::new();
    let mut shown = BTreeSet::new();
    // The first form of a field is the one that is read back, so it must be the fullest.
    for pair in pairs.iter().filter(|pair| !is_flag(pair)).chain(pairs.iter().filter(|pair| is_flag(pair))) {
        let (path, krm) = (dotted(&pair.proto), format!("spec.{}", pair.krm.join(".")));
        let reason = match () {
            () if ignored.iter().any(|top| pair.krm.starts_with(top)) => continue,
            () if pair.proto.iter().any(|step| definition.rules.of("", step).output_only) => "the service sets it",
            () if definition.etag.as_ref() == Some(&path) => "the controller sends the etag of its last read",
            () if definition.identity.fields.contains_key(&path) => "the name comes from the parent and the id",
            () => "",
        };
        if !reason.is_empty() {
            ignored.push(&pair.krm);
            draft.ignore(&krm, &pair.node, reason);
            continue;
        }
        note_guess(draft, pair, &krm);
        let mut view = view(draft, pair, true);
        let entry = entries.entry(path.clone()).or_default();
        let twins = || pairs.iter().filter(|other| other.proto == pair.proto);
        if matches!(pair.node, Node::Scalar(_)) && twins().any(|other| other.node == Node::Secret) {
            view.insert("type".to_owned(), pair.node.sketch());
        }
        // A flag has no fields, so those that the CRD takes from its message need the message beside it.
        let is_opened = pairs.iter().any(|inner| inner.proto.starts_with(&pair.proto) && inner.proto != pair.proto);
        if is_flag(pair) && is_opened && shown.insert(path.clone()) {
            entry.insert("name".to_owned(), format!("{}Settings", pair.krm.last().map_or("", String::as_str)).into());
        }
        if is_frozen_only_there(draft, pair, &krm) {
            entry.insert("immutable".to_owned(), true.into());
        }
        entry.extend(view.remove("secret").map(|flag| ("secret".to_owned(), flag)));
        if pair.node == Node::BasicAuth {
            entry.extend(pair.settings.clone());
        } else if shown.insert(path) {
            entry.extend(view);
        } else {
            add_view(entry, view);
        }
    }
    let labels = definition.labels.as_ref().map(|labels| &labels.field);
    let is_needed = |path: &String, entry: &Settings| !entry.is_empty() || Some(path) == labels;
    for (key, entry) in by_message(entries, pairs, draft).into_iter().filter(|(path, entry)| is_needed(path, entry)) {
        draft.config["fields"][key] = entry.into();
    }
}

/// Whether the CRD calls a top-level field immutable, and we would send an edit of it in a plain update. Some CRDs say
/// so of a list whose elements can change, or of all that lies in an immutable field.
fn is_frozen_only_there(draft: &Draft<'_>, pair: &Pair, krm: &str) -> bool {
    let (definition, [field]) = (&draft.kind.definition, &pair.proto[..]) else { return false };
    let is_routed = definition.methods.routes.iter().any(|route| route.fields.iter().any(|it| it == field.name()));
    descriptions::is_immutable(draft.root, krm)
        && definition.methods.update.is_some()
        && !is_routed
        && !definition.rules.of(field.name(), field).immutable
}

fn add_view(entry: &mut Settings, view: Settings) {
    if let Value::Array(others) = entry.entry("also").or_insert(json!([])) {
        others.push(view.into());
    }
}

/// Where a message is used in several places and a field has the same settings in all, one key does for them.
fn by_message(
    mut entries: BTreeMap<String, Settings>,
    pairs: &[Pair],
    draft: &Draft<'_>,
) -> BTreeMap<String, Settings> {
    let mut places: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
    for (pair, field) in pairs.iter().filter_map(|pair| Some((pair, pair.proto.last()?))) {
        places.entry(field.full_name()).or_default().insert(dotted(&pair.proto));
    }
    for (name, paths) in places.into_iter().filter(|(_, paths)| paths.len() > 1) {
        let all: Vec<_> = paths.iter().map(|path| entries.get(path).cloned().unwrap_or_default()).collect();
        if all.iter().all(|entry| *entry == all[0]) && !json!(all[0]).to_string().contains("moveTo") {
            entries.retain(|path, _| !paths.contains(path));
            let short = name.strip_prefix(draft.kind.message.package_name()).and_then(|rest| rest.strip_prefix('.'));
            entries.insert(short.unwrap_or(name).to_owned(), all[0].clone());
        }
    }
    entries
}

pub fn write_status(draft: &mut Draft<'_>, pairs: &[Pair], is_flat: bool) {
    let definition = &draft.kind.definition;
    let is_output = |field: &_| definition.rules.of("", field).output_only;
    let is_name = |pair: &Pair| definition.identity.fields.contains_key(&dotted(&pair.proto));
    let mut entries: BTreeMap<String, Settings> = BTreeMap::new();
    let mut forced: Vec<&Pair> = Vec::new();
    for pair in pairs.iter().filter(|pair| !pair.proto.iter().any(|step| definition.rules.of("", step).secret)) {
        let path = dotted(&pair.proto);
        note_guess(draft, pair, &format!("status.{}", pair.krm.join(".")));
        let in_observed_state = pair.krm[0] == "observedState";
        let is_top = pair.krm.len() == 1 + usize::from(in_observed_state);
        let view = view(
            draft,
            &Pair { is_moved: pair.is_moved || is_top && in_observed_state == is_flat, ..pair.clone() },
            false,
        );
        let holds_outputs =
            pairs.iter().any(|inner| inner.proto.starts_with(&pair.proto) && inner.proto.iter().any(is_output));
        let is_beneath_forced =
            forced.iter().any(|outer| pair.proto.starts_with(&outer.proto) && pair.proto != outer.proto);
        let must_be_listed = !view.is_empty()
            || is_name(pair)
            || definition.etag == Some(path.clone())
            || !holds_outputs && !is_beneath_forced;
        match entries.get_mut(&path) {
            Some(entry) if pairs.iter().any(|other| other.proto == pair.proto && other.krm != pair.krm && is_top) => {
                add_view(entry, view);
            }
            Some(_) => {}
            None => drop(entries.insert(path.clone(), view)),
        }
        if must_be_listed || entries[&path].contains_key("also") {
            forced.push(pair);
            draft.config["status"][&path] = entries[&path].clone().into();
        }
        let holds_name = definition.identity.fields.get(&path) == Some(&Input::Name) || path == "self_link";
        if !in_observed_state && is_top && holds_name {
            draft.config["identity"]["legacyStatusField"] = pair.krm[0].as_str().into();
        }
    }
}

fn note_guess(draft: &mut Draft<'_>, pair: &Pair, krm: &str) {
    if pair.score < SURE {
        draft.note(format!("guessed that {krm} is `{}`", dotted(&pair.proto)));
    }
}

/// The settings that show the proto field as the CRD does.
fn view(draft: &mut Draft<'_>, pair: &Pair, in_spec: bool) -> Settings {
    let mut view = pair.settings.clone();
    let (Some(outer), Some(name)) = (pair.proto.last(), pair.krm.last()) else { return view };
    let unwrapped = crate::schema::nested_message(outer).zip(view.get("unwrap").and_then(Value::as_str));
    let field =
        &unwrapped.and_then(|(message, inner)| message.get_field_by_name(inner)).unwrap_or_else(|| outer.clone());
    let is_retyped =
        ["type", "itemType"].iter().any(|key| view.get(*key).is_some_and(|shown| shown != "list" && shown != "single"));
    let is_secret = draft.kind.definition.rules.of("", outer).secret;
    let declared =
        annotations::reference_type(field).filter(|to| to != "*" && in_spec && !field.is_map() && !is_secret);
    let is_reference = pair.element == Some(Node::Reference);
    let is_bytes = element_kind(field) == prost_reflect::Kind::Bytes;
    let is_string = field.kind() == prost_reflect::Kind::String;
    let path = format!("spec.{}", pair.krm.join("."));
    let mut set = |key: &str, value: Value| drop(view.insert(key.to_owned(), value));
    match &pair.element {
        Some(Node::Reference) if !in_spec => set("ref", true.into()),
        Some(Node::Reference) => match draft.field_reference(&path, field) {
            settings if !settings.is_empty() => set("ref", settings.into()),
            _ if declared.is_none() => set("ref", true.into()),
            _ => {}
        },
        Some(Node::Object(options)) if in_spec && is_string => {
            let choice = |(name, option): (&String, &Property)| match option.node {
                Node::Reference => {
                    json!({"name": name, "ref": draft.field_reference(&format!("{path}.{name}"), field)})
                }
                _ => json!({"name": name}),
            };
            set("choices", options.iter().map(choice).collect());
        }
        Some(Node::Secret) if !is_secret => set("secret", true.into()),
        Some(Node::Scalar(_)) if is_secret && !is_retyped && Leaf::of(&element_kind(field)).is_some() => {
            set(if outer.is_list() || outer.is_map() { "itemType" } else { "type" }, "string".into());
        }
        Some(Node::Secret) => {}
        // Such a field takes any string, which base64 would not.
        Some(Node::Scalar(JsonType::String)) if in_spec && is_bytes && !pair.is_base64 && pair.settings.is_empty() => {
            set(if outer.is_list() || outer.is_map() { "itemType" } else { "type" }, "text".into());
            draft.note(format!("guessed that spec.{} is text, since it lacks `format: byte`", pair.krm.join(".")));
        }
        _ if declared.is_some() && !is_retyped => match declared.and_then(|to| expansion(draft, &to)) {
            Some(pattern) => set("expand", pattern.into()),
            None => set("ref", false.into()),
        },
        _ => {}
    }
    if let Some(default) = pair.default.clone().filter(|_| in_spec) {
        set("default", default);
    }
    if in_spec && pair.node == Node::Scalar(JsonType::String) && is_string {
        for (key, value) in respellings(&draft.comments.of_field(field)) {
            set(key, value);
        }
    }
    let is_many = matches!(pair.node, Node::List(_) | Node::Map(_)) && (outer.is_list() || outer.is_map());
    let usual = if is_reference {
        reference_name(outer, is_many, &draft.acronyms)
    } else {
        naming::krm_name(outer.name(), &draft.acronyms)
    };
    if pair.is_moved {
        set("moveTo", pair.krm.join(".").into());
    } else if *name != usual || is_flag(pair) {
        set("name", name.as_str().into());
    }
    view
}

/// The settings for a string whose comment shows that the service may answer with another than it was sent.
fn respellings(comment: &str) -> Vec<(&'static str, Value)> {
    let comment = comment.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
    let is_picked = comment.contains("or \"auto\"");
    let is_completed = comment.contains("partial url") || comment.contains("partial uri");
    let picked = is_picked.then(|| ("readsAs", json!({"auto": ["*"]})));
    picked.into_iter().chain(is_completed.then(|| ("resourceName", true.into()))).collect()
}

/// The pattern that completes a bare id of `resource_type`, if the resource's own name has all else that it needs.
fn expansion(draft: &Draft<'_>, resource_type: &str) -> Option<String> {
    let pool = draft.kind.message.parent_pool();
    let siblings = pool.all_messages().filter(|message| message.package_name() == draft.kind.message.package_name());
    let annotation = siblings
        .filter_map(|message| annotations::resource(&message))
        .find(|found| found.resource_type.as_deref() == Some(resource_type))?;
    let [pattern] = annotation.patterns.as_slice() else { return None };
    let parent = pattern.parse::<NamePattern>().ok()?.parent()?;
    let forms = &draft.kind.definition.identity.forms;
    let is_known = |variable: &str| forms.iter().all(|form| form.pattern.variables().any(|own| own == variable));
    parent.variables().all(is_known).then(|| pattern.clone())
}
