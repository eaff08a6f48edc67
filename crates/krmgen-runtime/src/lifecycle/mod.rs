//! The life of a resource, with no I/O and no clock. docs/lifecycle.md has the diagram.
//!
//! A [`Binding`] says how an object is tied to its resource. [`next`] says what to ask, write or conclude, and
//! [`before`] and [`after`] move the binding on around a write. A [`Ledger`] carries it from one pass to the next.

mod approval;
mod binding;
mod create;
mod delete;
mod facts;
mod ledger;
mod manage;
mod next;
mod record;
mod recovery;
mod replace;
mod situation;
mod step;
#[cfg(test)]
mod tests;
mod transition;

pub use approval::{Approval, Intention, Proposal, digest};
pub use binding::{Binding, Bound, Creating, Inherited, Name, Operation, Origin, Stage, Verb};
pub use facts::{
    Candidates, Consent, Goal, Need, Now, Policy, Poll, Read, Removal, Resource, Seen, Spec, Target, Traits, Wish,
};
pub use ledger::{Contents, Ledger, Remembered};
pub use next::next;
pub use record::{Record, RecordError, Room};
pub use recovery::{Shown, Stored};
pub use step::{Ending, Fate, Kept, Obstacle, Question, Step, Wait, Write};
pub use transition::{Outcome, Refusal, after, before};
