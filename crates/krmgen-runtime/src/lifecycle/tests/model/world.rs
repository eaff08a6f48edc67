//! One state of the model: the service, the objects, and the manager's pass over each.

use super::cloud::Cloud;
use super::object::{Object, Verdict};
use crate::lifecycle::{Fate, Goal, Ledger, Remembered, Seen, Write};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct World {
    pub cloud: Cloud,
    pub slots: Vec<Slot>,
    pub faults_left: u8,
    pub requests: u8,
    /// Whether a Delete was sent while another object named the resource.
    pub deleted_under_rival: bool,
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

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pass {
    /// The newest version of the object that the pass has seen.
    pub view: Object,
    pub goal: Goal,
    pub ledger: Ledger,
    pub seen: Seen,
    pub phase: Phase,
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
