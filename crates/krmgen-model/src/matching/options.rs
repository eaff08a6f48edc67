//! Fields of the CRD's spec that are not in the message, but in a request.

use krmgen_definition::Input;
use serde_json::json;

use super::Draft;
use super::fit;
use super::foreign::{Node, Property};
use super::likeness::{self, SURE};
use super::referents::Clue;
use crate::schema::JsonType;

/// Sends the spec field `name` with each method that has a field like it. Returns whether there is one.
pub fn take(draft: &mut Draft<'_>, name: &str, node: &Node) -> bool {
    let (kind, is_reference) = (draft.kind, *node == Node::Reference);
    let methods = &kind.definition.methods;
    let mut is_taken = false;
    for (verb, method) in [("create", &methods.create), ("update", &methods.update), ("delete", &methods.delete)] {
        let Some(method) = method.as_ref().filter(|method| !method.request.contains_key("")) else { continue };
        let requests = kind
            .methods
            .iter()
            .filter(|known| known.full_name() == method.name)
            .map(prost_reflect::MethodDescriptor::input);
        let fields: Vec<_> = requests.flat_map(|request| request.fields().collect::<Vec<_>>()).collect();
        let open =
            fields.iter().filter(|field| matches!(method.request.get(field.name()), None | Some(Input::Spec(_))));
        let fitting = open.filter(|field| {
            fit::fit(node, field)
                .is_some_and(|fit| fit.settings.values().all(|shown| shown == "string") && fit.inside.is_none())
        });
        let best = fitting.map(|field| (likeness::of_names(name, field.name(), is_reference), field.name())).max();
        let Some((score, field)) = best.filter(|(score, _)| *score >= if is_reference { 45 } else { SURE }) else {
            continue;
        };
        if score < SURE {
            draft.note(format!("guessed that spec.{name} is `{field}` of the {verb} request"));
        }
        if method.request.get(field) != Some(&Input::Spec(name.to_owned())) {
            draft.config["methods"][verb]["request"][field] = json!({"spec": name});
        }
        if fields
            .iter()
            .any(|own| own.name() == field && fit::fit(node, own).is_some_and(|fit| !fit.settings.is_empty()))
        {
            draft.config["extraFields"][format!("spec.{name}")] = json!({});
        }
        is_taken = true;
    }
    if is_taken && is_reference {
        let path = format!("spec.{name}");
        let (_, target) = draft.referents(&path, Clue::None);
        draft.config["extraFields"][path] = json!({"ref": target});
    }
    is_taken
}

/// Lets a field that asks for a forced deletion in so many words set the `force` of Delete. Returns whether it does.
pub fn take_force(draft: &mut Draft<'_>, name: &str, property: &Property) -> bool {
    let (words, text) = (likeness::words(name), &property.description);
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
    let equals = match property.node {
        _ if !has(&["delete", "deletion", "destroy"]) => return false,
        Node::Scalar(JsonType::Boolean) if has(&["force"]) => json!(true),
        // Any other value would pass unseen, and one that keeps the resource must not.
        Node::Scalar(JsonType::String) if text.contains("\"FORCE\"") && !text.to_lowercase().contains("abandon") => {
            json!("FORCE")
        }
        _ => return false,
    };
    let mut request = draft.kind.definition.methods.delete.iter().flat_map(|delete| &delete.request);
    let Some((field, _)) = request.find(|(_, input)| matches!(input, Input::Force { .. })) else { return false };
    draft.note(format!("guessed that the deletion is forced when spec.{name} is {equals}"));
    draft.config["methods"]["delete"]["request"][field] = json!({"forceWhen": {"spec": name, "equals": equals}});
    true
}
