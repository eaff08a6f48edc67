//! An object of the model, as the API server holds it.

use super::setting::Setting;
use crate::lifecycle::{Binding, Intention, Ledger, Obstacle, Origin, Room, Shown, Stored};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Object {
    pub stored: Stored,
    pub value: u8,
    pub has_finalizer: bool,
    pub is_deleting: bool,
    pub verdict: Verdict,
    /// The annotation that approves a plan.
    pub approved: Option<Published>,
}

/// A plan as a person reads it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Published {
    pub digest: String,
    pub intention: Intention,
    /// The resource's value, if it exists.
    pub from: Option<u8>,
    pub to: u8,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Verdict {
    Busy,
    Ready,
    Held,
    Awaiting(Published),
    Blocked(Obstacle),
}

impl Object {
    pub fn new(uid: &str) -> Self {
        let stored = Stored { uid: uid.to_owned(), generation: 1, ..Stored::default() };
        Self { stored, value: 0, has_finalizer: false, is_deleting: false, verdict: Verdict::Busy, approved: None }
    }

    /// Under a new UID and with no status, as a backup brings it back.
    pub fn restored(&self) -> Self {
        let mut object = Self {
            value: self.value,
            has_finalizer: self.has_finalizer,
            approved: self.approved.clone(),
            ..Self::new(&format!("{}'", self.stored.uid))
        };
        object.stored.annotation.clone_from(&self.stored.annotation);
        object
    }

    /// The status that the renderer gives for a pass over `generation` that has or has not read its own resource.
    pub fn report(
        &mut self,
        setting: &Setting,
        ledger: &mut Ledger,
        (view, generation, has_read): (&Self, i64, bool),
        verdict: Verdict,
    ) {
        let Room { for_record, for_name } = setting.room;
        let (binding, before) = (ledger.binding.clone(), view.stored.shown.clone());
        let is_first_create = matches!(&binding, Binding::Creating(creating) if creating.earlier.is_none());
        let name =
            before.name.or(binding.name().filter(|_| has_read).cloned()).filter(|_| for_name && !is_first_create);
        self.stored.shown = Shown {
            name,
            observed_generation: Some(generation),
            was_ready: verdict == Verdict::Ready,
            by_another_controller: false,
            adopted: (binding.origin() == Some(Origin::Adopted)).then_some(true),
            is_creating: binding.is_name_unknown(),
        };
        self.stored.in_status = ledger.for_status().filter(|_| for_record);
        self.verdict = verdict;
    }
}
