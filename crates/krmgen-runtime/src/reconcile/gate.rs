//! Stops a write that needs approval and lacks it, and publishes its plan.

use serde_json::Value;

use super::status::{MESSAGE_BYTES, Pending, short_json};
use crate::inquiry::{Inquiry, differences, proposal};
use crate::lifecycle::{Approval, Intention, Write};
use crate::plan::{APPROVAL_ANNOTATION, APPROVED_CONDITION, Action, Annotations, Mode};
use crate::policy::Brake;

/// What a message keeps free, to say how much it leaves out.
const LAST_LINE_BYTES: usize = 64;

pub enum Clearance {
    NotNeeded,
    /// With what the record must say before the write is sent.
    Granted(Approval),
    Withheld(Pending),
}

pub fn clear(inquiry: &Inquiry<'_>, write: &Write, mode: Mode, brake: Option<&Brake>) -> Clearance {
    let (object, intention) = (inquiry.object, Intention::of(write));
    // Time alone frees no deletion that has been held, and neither does a restart.
    let was_held = || Pending::is_deletion(object.condition(APPROVED_CONDITION));
    let holds = |brake: &Brake| was_held() || !brake.admits(object.uid(), (inquiry.clock)().steady);
    let cause = match intention {
        _ if mode == Mode::Approve => "",
        Intention::Replace => "",
        Intention::Delete if brake.is_some_and(holds) => "More objects were deleted than --max-deletions allows. ",
        _ => return Clearance::NotNeeded,
    };
    let (proposal, ledger) = (proposal(inquiry, write), &inquiry.ledger);
    let given = Annotations::of(inquiry.kind, object).approved_plan();
    if let Some(approval) = ledger.contents.approval.grant(&proposal, &ledger.binding, given) {
        return Clearance::Granted(approval);
    }
    let digest = ledger.contents.approval.digest_for(&proposal, &ledger.binding);
    let name = inquiry.observed.name.as_ref().map_or("the resource", |name| name.as_str());
    let what = match intention {
        Intention::Create => format!("create {name}"),
        Intention::Undelete => format!("undelete {name}"),
        Intention::Update => format!("update {name}"),
        Intention::Replace => format!("delete, then create {name}, which loses its data"),
        Intention::Delete if inquiry.kind.definition.policy().is_some() => format!("revoke from {name}"),
        Intention::Delete => format!("delete {name}, which loses its data"),
    };
    let key = inquiry.kind.qualified(APPROVAL_ANNOTATION);
    let heading = format!("{cause}To {what}, set the annotation {key} to {digest}");
    Clearance::Withheld(Pending { intention, digest, message: within_limit(heading, &lines(inquiry, intention)) })
}

fn lines(inquiry: &Inquiry<'_>, intention: Intention) -> Vec<String> {
    match (intention, inquiry.plan.as_ref().map(|plan| &plan.action), &inquiry.desired) {
        (Intention::Delete, ..) => inquiry.revoked.iter().map(|entry| format!("- {entry}")).collect(),
        (Intention::Create, Some(Action::Create(body)), Some(desired)) => {
            let Value::Object(fields) = desired.secrets.show_resource(inquiry.kind, body) else { return Vec::new() };
            fields.iter().map(|(name, value)| format!("+ {name}: {}", short_json(value))).collect()
        }
        _ => {
            let sides = differences(inquiry).iter().map(|it| (&it.path, &it.actual, &it.desired));
            let line = |(path, actual, desired): (_, &Value, &Value)| match (actual, desired) {
                (Value::Null, Value::Null) => format!("- {path}"),
                (Value::Null, _) => format!("+ {path}: {}", short_json(desired)),
                (_, Value::Null) => format!("- {path}: {}", short_json(actual)),
                _ => format!("~ {path}: {} to {}", short_json(actual), short_json(desired)),
            };
            sides.map(line).collect()
        }
    }
}

fn within_limit(heading: String, lines: &[String]) -> String {
    let mut message = heading;
    for (index, line) in lines.iter().enumerate() {
        if message.len() + line.len() + LAST_LINE_BYTES > MESSAGE_BYTES {
            return format!("{message}\nand {} more, which `plan --live` shows", lines.len() - index);
        }
        message.extend(["\n", &line.replace(char::is_control, " ")]);
    }
    message
}
