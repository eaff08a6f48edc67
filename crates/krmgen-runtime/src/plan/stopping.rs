//! Edits that the service takes only while the resource is stopped.
//!
//! The stop is planned as if the spec asked for it, so the record remembers it. Once nothing asks for it, it is reset
//! like any removed field, and that starts the resource again.

use krmgen_definition::Stop;
use prost_reflect::DynamicMessage;

use super::{Action, Blocked, Desired, Plan, scalar_at};
use crate::catalog::LoadedKind;
use crate::message::is_within;

/// The stop that must come before `plan` can be carried out. Fails if the object does not allow it.
pub fn needed<'k>(
    kind: &'k LoadedKind,
    desired: &Desired,
    actual: Option<&DynamicMessage>,
    plan: &Plan,
) -> Result<Option<&'k Stop>, Blocked> {
    let (Some(stop), Some(actual), Action::Update(update)) = (&kind.definition.methods.stop, actual, &plan.action)
    else {
        return Ok(None);
    };
    let is_stopped = |resource| scalar_at(resource, &stop.state).as_ref() == Some(&stop.stopped);
    let mut differences = update.differences.iter();
    match differences.find(|difference| stop.fields.iter().any(|field| is_within(&difference.field, field))) {
        None => Ok(None),
        Some(_) if is_stopped(actual) || is_stopped(&update.body) => Ok(None),
        Some(_) if desired.may_stop => Ok(Some(stop)),
        Some(edit) => {
            let key = kind.qualified(&stop.annotation);
            Err(Blocked::at(
                &edit.path,
                format!("changes only while the resource is stopped; to allow that, set the annotation {key} to true"),
            ))
        }
    }
}
