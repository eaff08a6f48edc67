//! What a decision rests on, besides the binding: the kind, the user's wish, what the pass has seen, and the time.

use std::time::Duration;

use k8s_openapi::jiff::Timestamp;

use super::binding::{Binding, Name, Verb};

/// The time, on two clocks.
#[derive(Clone, Copy, Debug, Default)]
pub struct Now {
    /// Counts from the start of the process, and never jumps. Every wait is measured on it.
    pub steady: Duration,
    pub wall: Timestamp,
}

/// What a kind's service offers, and how long it takes.
#[derive(Clone, Copy, Debug)]
pub struct Traits {
    pub assigns_ids: bool,
    /// False for what exists by itself.
    pub has_create: bool,
    /// Whether a create carries a label that tells its object.
    pub has_marker: bool,
    pub has_list: bool,
    pub has_unique_key: bool,
    pub has_request_id: bool,
    pub has_delete: bool,
    pub delete_needs_force: bool,
    /// Whether its delete is an update, after which the resource is still there.
    pub deletes_by_reset: bool,
    /// Whether several objects may have one resource.
    pub is_shared: bool,
    /// Whether an update adds to something that outlives the object, so that one which lands late would stay there.
    pub updates_can_stray: bool,
    /// How long a call with no answer may go on in the service.
    pub call_timeout: Duration,
    /// How long reads may miss a resource after its create has ended.
    pub read_lag: Duration,
    /// How long reads may miss a resource after its create has begun.
    pub start_lag: Duration,
}

/// What the object asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Goal {
    /// The generation of the spec. Unlike the object's own, it does not rise when a deletion starts.
    pub generation: i64,
    pub wish: Wish,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wish {
    Manage,
    Observe,
    Delete(Removal),
}

/// The terms on which an object is deleted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Removal {
    pub policy: Policy,
    /// Whether the resource is to go with all that is in it, whoever uses it.
    pub force: bool,
    pub only_observed: bool,
    /// Whether its last pass found that the resource is another object's.
    pub in_conflict: bool,
}

/// The deletion policy, from the object, its namespace or the flag.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Policy {
    #[default]
    Unstated,
    Delete,
    Abandon,
    Misspelt,
}

/// The adoption policy, from the same places.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Consent {
    Unstated,
    Adopt,
    Never,
}

/// The answers that one pass has had. A write makes those about the service void.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Seen {
    pub spec: Spec,
    /// The names that no other object holds.
    pub claimed: Vec<Name>,
    /// A name that another object holds, and that object.
    pub rival: Option<(Name, String)>,
    pub consent: Option<Consent>,
    pub was_abandoned: Option<bool>,
    pub is_crd_going: Option<bool>,
    /// The objects that a deletion has to wait for.
    pub holders: Option<Vec<String>>,
    pub poll: Option<Poll>,
    pub candidates: Option<Candidates>,
    pub read: Option<Read>,
    /// How many reads in a row have found nothing.
    pub absences: u8,
    /// The binding as it was before the write that is being sent.
    pub before: Option<Binding>,
    /// Whether this pass has sent a create or an undelete. It sends no second.
    pub has_created: bool,
    pub deletion: Option<Deletion>,
    /// The write that failed, and whether it did so in an operation that was polled.
    pub failed: Option<(Verb, bool)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Spec {
    #[default]
    Unread,
    /// It has a mistake, or depends on something that is missing.
    Invalid,
    Valid(Target),
}

/// Where the spec puts the resource.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Target {
    /// None where the service assigns the id, and the spec gives none.
    pub name: Option<Name>,
    pub parent: Option<Name>,
    /// The name in the binding, if the spec means that resource too.
    pub admits: Option<Name>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Poll {
    Pending,
    /// The service will never say how the operation stands.
    Denied,
}

/// The live resources under a parent that may be the object's.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Candidates {
    /// Those with the object's marker.
    pub marked: Vec<Name>,
    /// Those with its unique key, and no marker.
    pub keyed: Vec<Name>,
    /// Those with its unique key, and the marker of another object.
    pub taken: Vec<Name>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Read {
    pub name: Option<Name>,
    /// None if it was not found.
    pub resource: Option<Resource>,
    pub need: Need,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Resource {
    /// Whether it is what a soft delete leaves.
    pub is_tombstone: bool,
    pub has_our_marker: bool,
    /// Its own name, if that spells the project differently.
    pub alias: Option<Name>,
}

/// What the planner makes of a read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Need {
    Nothing,
    Create,
    Undelete,
    Update,
    /// A field that cannot change differs, and the object lets its own resource be made anew for that.
    Replace,
    Blocked,
}

/// What has come of a Delete in this pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Deletion {
    /// It succeeded, or found nothing to delete.
    Done,
    /// Its operation has ended well.
    Polled,
    /// It was sent for a resource that a read had not found, and was turned down.
    Refused,
}

impl Seen {
    pub fn saw(&mut self, read: Read) {
        self.absences = if read.resource.is_none() { self.absences.saturating_add(1) } else { 0 };
        self.read = Some(read);
        // An object may have arrived during the read, so a Delete asks again.
        self.holders = None;
    }

    /// Forgets what the service has said, to try again after a failure.
    pub fn start_over(&mut self) {
        *self = Self { spec: std::mem::take(&mut self.spec), ..Self::default() };
    }
}

impl Target {
    pub fn fits(&self, name: &Name) -> bool {
        [&self.name, &self.admits].into_iter().flatten().any(|meant| meant == name)
    }
}

impl Candidates {
    /// The marker counts for more than the key, which an edit can change.
    pub fn best(&self) -> &[Name] {
        if self.marked.is_empty() { &self.keyed } else { &self.marked }
    }
}
