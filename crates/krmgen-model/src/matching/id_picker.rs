//! Who picks the id where Create has no parameter for it.
//!
//! A `resourceID` in the CRD proves nothing, since it may only adopt. The protos must say so too: an id that the
//! service ignores means a second resource after a lost reply.

use krmgen_definition::IdSource;
use krmgen_kind::{NamePattern, Segment};
use prost_reflect::FieldDescriptor;
use serde_json::json;

use super::Draft;
use super::likeness::plain;
use crate::naming;
use crate::protos::Comments;
use crate::resource::{is_string, says_the_server_names_it};

/// Limits that concern only whoever makes the id up.
const LIMITS: &[&str] = &["max length", "maximum length", "minimum length", "may only contain", "can only contain"];

pub fn settle(draft: &mut Draft<'_>, comments: &Comments) {
    let (message, definition) = (&draft.kind.message, &draft.kind.definition);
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
