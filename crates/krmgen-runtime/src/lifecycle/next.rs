//! The one decision, which the controller, `plan` and the drift check all make here.

use std::convert::identity;

use super::binding::{Binding, Bound};
use super::facts::{Goal, Now, Removal, Seen, Traits, Wish};
use super::situation::Situation;
use super::step::{Step, Write};
use super::{delete, manage};

/// What to do for an object with this binding, given all that its pass has seen so far.
pub fn next(binding: &Binding, kind: &Traits, goal: &Goal, seen: &Seen, now: Now) -> Step {
    let at = Situation { kind, goal, seen, now };
    let decided = match goal.wish {
        Wish::Manage => manage::manage(at, binding),
        Wish::Observe => manage::observe(at, binding),
        // Status may still tell of a conflict that has ended, and the grant that was made since would stay.
        Wish::Delete(removal) if kind.updates_can_stray => {
            delete::delete(at, binding, Removal { in_conflict: false, ..removal })
        }
        Wish::Delete(removal) => delete::delete(at, binding, removal),
    };
    match decided.unwrap_or_else(identity) {
        // It counts as astray until it is answered, since the process may not live to hear that.
        Step::Write(Write::Update(bound)) if kind.updates_can_stray => {
            Step::Write(Write::Update(Bound { stray: Some(now.steady + kind.call_timeout), ..bound }))
        }
        step => step,
    }
}
