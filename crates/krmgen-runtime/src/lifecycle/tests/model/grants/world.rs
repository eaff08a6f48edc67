//! One state of the model of grants.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::super::object::{Object, Verdict};
use crate::iam::Digests;
use crate::lifecycle::{Goal, Ledger, Remembered, Seen, Verb};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct World {
    pub policy: BTreeSet<u8>,
    pub slots: [Slot; 2],
    /// The write that a round has decided on, and the objects that have a share in it.
    pub round: Option<(PolicyWrite, Vec<usize>)>,
    /// A write that had no answer, and may land until the next tick.
    pub in_flight: Option<PolicyWrite>,
    pub faults_left: u8,
    pub has_outsider_written: bool,
    pub has_landed_late: bool,
    /// The grants that an object has left in place for another.
    pub spared: BTreeSet<u8>,
    /// Whether that other then stopped declaring one before it had a record.
    pub was_left_to_a_passer_by: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PolicyWrite {
    pub policy: BTreeSet<u8>,
    /// Whether its etag is still the policy's.
    pub is_current: bool,
}

impl World {
    pub fn set_policy(&mut self, policy: BTreeSet<u8>) {
        self.policy = policy;
        let writes = self.round.iter_mut().map(|(write, _)| write).chain(&mut self.in_flight);
        writes.for_each(|write| write.is_current = false);
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Slot {
    pub object: Option<Object>,
    pub pass: Option<Pass>,
    pub memory: Option<Remembered>,
    pub was_applied: bool,
}

impl Slot {
    pub fn waits(&self) -> bool {
        self.pass.as_ref().is_some_and(|pass| matches!(pass.phase, Phase::Wait(_)))
    }

    pub fn has_stray(&self) -> bool {
        let mut records = self.object.iter().filter_map(|object| object.stored.annotation.as_ref());
        records.any(|record| record.stray || record.applied.grants.len() > 1)
    }

    pub fn reads(&self) -> bool {
        self.pass.as_ref().is_some_and(|pass| pass.phase == Phase::Read)
    }

    /// Only the order of sequence numbers counts. Without this, each retry would be a new state.
    pub fn renumber(&mut self) {
        let stored =
            self.object.iter_mut().flat_map(|it| [&mut it.stored.annotation, &mut it.stored.in_status]).flatten();
        let mut records: Vec<_> =
            stored.chain(self.memory.as_mut().map(|memory| &mut memory.record)).map(Arc::make_mut).collect();
        let used: BTreeSet<_> = records.iter().map(|record| record.sequence).collect();
        for record in &mut records {
            record.sequence = used.range(..=record.sequence).count() as u64;
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pass {
    pub view: Object,
    pub goal: Goal,
    pub ledger: Ledger,
    pub seen: Seen,
    pub phase: Phase,
    pub planned: Planned,
}

/// What came of the last read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Planned {
    pub add: Vec<u8>,
    pub remove: Digests,
    pub spares: bool,
    /// What the record holds before the write, and after it.
    pub applied: Digests,
    pub target: Digests,
}

/// What a pass does next.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    Read,
    Commit,
    /// For a round.
    Wait(Verb),
    /// The record, and then status.
    Save(Verdict),
    Release,
}
