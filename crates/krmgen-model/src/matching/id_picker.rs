//! Who picks the id where Create has no parameter for it.
//!
//! A `resourceID` in the CRD proves nothing, since it may only adopt. Its description or the protos must say more: an
//! id that the service ignores means a second resource after a lost reply.

use krmgen_definition::{IdSource, Input, NameForm};
use krmgen_kind::{NamePattern, Segment};
use prost_reflect::FieldDescriptor;
use serde_json::json;

use super::likeness::plain;
use super::{Draft, descriptions};
use crate::protos::Comments;
use crate::resource::{is_string, says_the_server_names_it};
use crate::{Kind, naming};

/// Limits that concern only whoever makes the id up.
const LIMITS: &[&str] = &["max length", "maximum length", "minimum length", "may only contain", "can only contain"];

/// The forms of the name with its id fixed, if its comment says that there is only one, and what that is named.
pub fn only_one(kind: &Kind, comments: &Comments, notes: &mut Vec<String>) -> Option<Vec<String>> {
    let identity = &kind.definition.identity;
    let name = kind.message.get_field_by_name("name").filter(|_| identity.id == IdSource::Server)?;
    let comment = comments.of_field(&name).split_whitespace().collect::<Vec<_>>().join(" ");
    let (_, rest) = ["at most one", "only one"].into_iter().find_map(|phrase| comment.split_once(phrase))?;
    let (_, named) = rest.split('.').next()?.split_once("named ")?;
    let id = named.strip_prefix(['"', '`'])?.split(['"', '`']).next().filter(|id| naming::is_dns_label(id))?;
    notes.push(format!("guessed that the id is always `{id}`, as the comment on `name` says"));
    let fixed = |form: &NameForm| Some(format!("{}/{id}", form.pattern.to_string().rsplit_once('/')?.0));
    identity.forms.iter().map(fixed).collect()
}

pub fn settle(draft: &mut Draft<'_>) {
    let (message, definition, comments) = (&draft.kind.message, &draft.kind.definition, draft.comments);
    let description = descriptions::at(draft.root, "spec.resourceID").to_lowercase();
    let holds_id = definition.identity.fields.values().any(|input| matches!(input, Input::Name | Input::Id));
    if definition.identity.id == IdSource::Server && holds_id && description.contains("used for creation") {
        draft.config["identity"]["id"] = "client".into();
        return draft
            .note("guessed that the client picks the id, since the description of `resourceID` says so".into());
    }
    let is_input = |field: &FieldDescriptor| is_string(field) && !definition.rules.of(field.name(), field).output_only;
    let Some(name) = message.get_field_by_name("name").filter(is_input) else { return };
    let comment = comments.of_field(&name).to_lowercase();
    if definition.identity.id != IdSource::Server || says_the_server_names_it(&comment) || comment.contains("assign") {
        return;
    }
    let key = definition.identity.forms.first().and_then(|form| key_of(&form.pattern));
    let key = key.and_then(|key| message.get_field_by_name(key)).filter(|key| is_input(key) && *key != name);
    let evidence = if let Some(key) = key {
        draft.config["identity"]["fields"][key.name()] = "id".into();
        // Listed, it stays in the spec. The id stands in for it.
        let is_required = definition.rules.of(key.name(), &key).required;
        let entry = &mut draft.config["fields"][key.name()];
        if is_required {
            entry["required"] = false.into();
        } else if entry.is_null() {
            *entry = json!({});
        }
        format!("the name ends in its field `{}`", key.name())
    } else if LIMITS.iter().any(|limit| comment.contains(limit)) {
        "the comment on `name` sets limits on it".to_owned()
    } else {
        return;
    };
    draft.config["identity"]["id"] = "client".into();
    draft.note(format!("guessed that the client picks the id, since {evidence}"));
}

/// The last variable, if it is named after something other than the resource, as in `rates/{currency}`.
fn key_of(pattern: &NamePattern) -> Option<&str> {
    let [.., Segment::Literal(collection), Segment::Variable(variable)] = pattern.segments() else { return None };
    let word = plain(variable.strip_suffix("id").unwrap_or(variable));
    (!plain(&naming::singular(collection)).ends_with(&word)).then_some(variable.as_str())
}
