//! What the plain CRUD convention implies for a kind's fields, its mask and its replies.

mod calls;
mod envelopes;
mod inputs;
mod roles;

pub use calls::{describe_replies, spell_mask};
pub use envelopes::lift_envelopes;
pub use inputs::{imply_settings, mark_fields, with_inputs};
pub use roles::settle_roles;

/// How far down the fields of two messages are held against each other.
const DEEPEST: usize = 8;
