//! What the planner is told of the past, and of the time.

use std::time::SystemTime;

use krmgen_kind::health::{self, Category, Health};

use super::labels::is_taken_over;
use super::{Applied, Object, Record};
use crate::catalog::LoadedKind;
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
    /// `recorded` says whether the object has a record at all.
    pub fn new(kind: &LoadedKind, object: &'a Object, record: &'a Record, recorded: bool) -> Self {
        let is_task = kind.definition.health.as_ref().is_some_and(|health| health.category == Category::Task);
        let was_held = record.inherited.is_some() || (record.name.is_some() && record.creating.is_none());
        let existed = was_held || object.external_ref().is_some() || (!recorded && object.is_settled());
        let health = object.condition(health::CONDITION)["reason"].as_str().and_then(Health::parse);
        Self {
            uid: object.uid(),
            applied: &record.applied,
            revision: record.revision.as_deref(),
            inherited: record.is_inherited(object) || (!recorded && object.is_settled() && !object.is_onlooker()),
            taken_over: record.inherited.is_some() || (!recorded && is_taken_over(kind, object)),
            just_written: false,
            just_created: record.creating.as_ref().is_some_and(|intent| intent.generation == object.generation()),
            sent: &[],
            is_first_look: record.name.is_none() && (object.external_ref().is_none() || object.is_onlooker()),
            postpone_resets: false,
            task_finished: (is_task && existed)
                .then_some(matches!(health, Some(Health::Completed | Health::TaskFailing))),
            now: SystemTime::now(),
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
