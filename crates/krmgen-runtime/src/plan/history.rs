//! What the planner is told of the past, and of the time.

use std::time::SystemTime;

use super::Applied;
use crate::message::is_within;

/// What the controller knows of its own earlier writes.
#[derive(Clone, Copy)]
pub struct History<'a> {
    pub uid: &'a str,
    pub applied: &'a Applied,
    pub revision: Option<&'a str>,
    /// Another controller left the object Ready at its current generation.
    pub inherited: bool,
    /// It came from another controller, and has not been held against its resource yet.
    pub taken_over: bool,
    /// The resource was read straight after a write of ours.
    pub just_written: bool,
    /// This is the first read since a create of this very spec.
    pub just_created: bool,
    /// The mask paths of updates that sent this very spec, and that the service accepted.
    pub sent: &'a [String],
    /// The object has yet to be held against a resource of its own.
    pub is_first_look: bool,
    /// Removed fields wait, so that a reset which the service refuses holds up no other edit.
    pub postpone_resets: bool,
    /// For a task that has been seen to exist, whether it was seen to finish.
    pub task_finished: Option<bool>,
    pub now: SystemTime,
}

impl<'a> History<'a> {
    /// For an object that meets its resource for the first time, unless the members say otherwise.
    pub fn new(uid: &'a str, applied: &'a Applied, now: SystemTime) -> Self {
        Self {
            uid,
            applied,
            revision: None,
            inherited: false,
            taken_over: false,
            just_written: false,
            just_created: false,
            sent: &[],
            is_first_look: true,
            postpone_resets: false,
            task_finished: None,
            now,
        }
    }

    /// Whether the field at `path` holds what the service made of the spec as it is now.
    pub(super) fn wrote(&self, path: &str) -> bool {
        self.just_created || self.sent.iter().any(|masked| is_within(path, masked))
    }

    /// Whether the spec has gained the field at `path` since it was last applied.
    pub(super) fn is_added(&self, path: &str) -> bool {
        let fields = &self.applied.fields;
        !fields.is_empty() && !fields.iter().any(|applied| is_within(applied, path))
    }

    /// Whether the content of a message that is wanted empty is the service's own.
    pub(super) fn accepts_filling(&self, path: &str) -> bool {
        self.inherited
            || self.applied.filled.contains(path)
            || (self.just_written && self.applied.fields.contains(path))
    }
}
