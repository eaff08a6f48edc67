//! What was decided about a kind, and why. The passes note each reason as they decide; this only puts them in order.

mod calls;
mod fields;
mod record;

pub(crate) use calls::describe;
pub use calls::{Call, RequestField};
pub use fields::{FieldRole, FieldRoles};
pub(crate) use record::{Filling, Record};
pub use record::{Inference, Reason, Role};
use serde::Serialize;

use crate::Kind;

/// All that `krmgen explain` shows.
#[derive(Debug, Serialize)]
pub struct Explanation {
    pub kind: String,
    pub message: String,
    pub inferences: Vec<Inference>,
    /// In the order of a life.
    pub calls: Vec<Call>,
    pub fields: Vec<FieldRoles>,
    /// Whether a `hooks.rs` may edit or replace the calls.
    pub hooks: bool,
}

impl Explanation {
    pub fn of(kind: &Kind) -> Self {
        Self {
            kind: kind.definition.kind.clone(),
            message: kind.config.message.clone(),
            inferences: kind.record.inferences.clone(),
            calls: calls::of(kind),
            fields: fields::of(kind),
            hooks: kind.config.has_hooks,
        }
    }
}
