//! One state of the model: the service, the objects, and the manager's pass over each.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::cloud::Cloud;
use super::object::{Object, Verdict};
use crate::lifecycle::{Approval, Fate, Goal, Ledger, Record, Remembered, Seen, Write};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct World {
    pub cloud: Cloud,
    pub slots: Vec<Slot>,
    pub faults_left: u8,
    /// Whether a Delete was sent while another object named the resource.
    pub deleted_under_rival: bool,
    pub has_drifted: bool,
    /// Whether a write was begun that the approval on the object does not show.
    pub wrote_unapproved: bool,
    /// The digest of the last approval under which the object has turned Ready.
    pub spent: Option<String>,
    /// The digest of the last approval under which a write was begun.
    pub used: Option<String>,
}

/// The place of one object.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Slot {
    pub object: Option<Object>,
    /// The object before the manager's last write to it, which a restarted manager's cache may show.
    pub earlier: Option<Object>,
    /// What the next pass sees in place of the object.
    pub stale: Option<Object>,
    pub pass: Option<Pass>,
    pub memory: Option<Remembered>,
    /// What the manager said as the object went.
    pub fate: Option<Fate>,
    pub was_applied: bool,
    /// Whether `kubectl replace` has dropped the finalizer, and it is not back yet.
    pub is_unprotected: bool,
}

impl Slot {
    /// Every copy of the record, outside a pass.
    pub fn records(&mut self) -> impl Iterator<Item = &mut Record> {
        let objects = [&mut self.object, &mut self.earlier, &mut self.stale].into_iter().flatten();
        let stored = objects.flat_map(|object| [&mut object.stored.annotation, &mut object.stored.in_status]).flatten();
        stored.chain(self.memory.as_mut().map(|memory| &mut memory.record)).map(Arc::make_mut)
    }

    /// Only the order of sequence numbers counts. Without this, each retry would be a new state.
    pub fn renumber(&mut self) {
        let used: BTreeSet<_> = self.records().map(|record| record.sequence).collect();
        self.records().for_each(|record| record.sequence = used.range(..=record.sequence).count() as u64);
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pass {
    /// The newest version of the object that the pass has seen.
    pub view: Object,
    pub goal: Goal,
    pub ledger: Ledger,
    pub seen: Seen,
    pub phase: Phase,
    /// What a write that is called off, or a create that is refused, puts back.
    pub approval_before: Approval,
    /// The value of the resource at the last read.
    pub found: Option<u8>,
}

/// What a pass does next. Each is one call, between which anything may happen.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    Decide,
    Commit(Write),
    Announce(Write),
    Send(Write),
    SaveName,
    Save(Verdict),
    Report(Verdict),
    Release(Fate),
}
