//! The record of one object during a pass: what it says now, and where that has yet to be stored.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use super::approval::Approval;
use super::binding::{Binding, Inherited};
use super::facts::{Now, Traits};
use super::record::{Record, Room};
use super::recovery::{Source, Stored, binding_of};
use crate::plan::Applied;

/// What the record holds besides the binding.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Contents {
    pub applied: Applied,
    /// What `applied` becomes if the write that is under way succeeds.
    pub pending: Applied,
    pub revision: Option<String>,
    pub outputs: BTreeSet<String>,
    /// The generation of an edit that came with the loss of every copy of the record.
    pub lost: Option<i64>,
    pub approval: Approval,
}

/// What the process keeps of a ledger between passes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Remembered<R = Arc<Record>> {
    pub record: R,
    pub deadline: Option<Duration>,
    /// Whether the record tells of something that the object does not.
    pub is_unsaved: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Ledger {
    pub binding: Binding,
    pub contents: Contents,
    stored: Stored,
    /// The newest record that has a sequence number.
    last: Option<Arc<Record>>,
    /// The newest record that is known to be true. What a pass only infers from a stale cache must not outlive it.
    trusted: Option<Arc<Record>>,
    highest_sequence: u64,
    is_unsaved: bool,
    is_handed_back: bool,
}

impl Ledger {
    pub fn open(stored: Stored, remembered: Option<&Remembered>, kind: &Traits, now: Now) -> Self {
        let source = stored.source(remembered.map(|remembered| &*remembered.record));
        let record = match source {
            Source::Current(record) | Source::Stale(record) | Source::Foreign(record) => Some(record),
            Source::None => None,
        };
        let copies = [stored.annotation.as_deref(), stored.in_status.as_deref(), record];
        let highest_sequence = copies.into_iter().flatten().map(|copy| copy.sequence).max().unwrap_or_default();
        let is_same = |remembered: &&Remembered| Some(&*remembered.record) == record;
        let remembered = remembered.filter(is_same);
        let binding = binding_of(&stored, source, remembered.and_then(|it| it.deadline), kind, now);
        let current =
            if let Source::Current(record) = source { Some((record.generation, record.sequence)) } else { None };
        let mut ledger = Self {
            contents: contents_of(source, &binding, &stored),
            binding,
            last: None,
            trusted: record.map(|record| stored.shared(record.clone())),
            highest_sequence,
            is_unsaved: remembered.is_some_and(|remembered| remembered.is_unsaved),
            is_handed_back: false,
            stored,
        };
        // As we would write it, so that reading a record is no change to it.
        let last = current.map(|(generation, sequence)| Record { generation, sequence, ..ledger.content() });
        ledger.last = last.map(|last| ledger.stored.shared(last));
        ledger
    }

    /// For an object of which nothing can be known. It stores nothing.
    pub fn unreadable(kind: &Traits, now: Now) -> Self {
        Self { binding: Binding::Unreadable, ..Self::open(Stored::default(), None, kind, now) }
    }

    /// Whether the object has a record of ours that it was not handed back with.
    pub fn was_ours(&self) -> bool {
        self.trusted.as_ref().is_some_and(|record| record.uid == self.stored.uid && !record.handed_back)
    }

    pub fn rebind(&mut self, binding: Binding) {
        if binding == Binding::Unbound {
            let Contents { outputs, approval, .. } = std::mem::take(&mut self.contents);
            self.contents = Contents { outputs, approval, ..Contents::default() };
        }
        self.binding = binding;
    }

    pub fn hand_back(&mut self) {
        self.is_handed_back = true;
    }

    /// Whether the current spec may have removed fields that no record lists any more.
    pub fn is_edit_in_doubt(&self) -> bool {
        self.contents.lost == Some(self.stored.generation)
    }

    pub fn is_unsaved(&self) -> bool {
        self.is_unsaved
    }

    /// The ledger now holds something that only this process knows, such as a reply of the service.
    pub fn note_news(&mut self) {
        self.is_unsaved = true;
    }

    fn content(&self) -> Record {
        let Contents { applied, pending, revision, outputs, lost, approval } = &self.contents;
        Record {
            uid: self.stored.uid.clone(),
            object: Some(self.stored.object.clone()),
            generation: self.stored.generation,
            handed_back: self.is_handed_back,
            applied: applied.clone(),
            revision: revision.clone(),
            outputs: outputs.clone(),
            lost: lost.filter(|generation| *generation == self.stored.generation),
            approval: approval.clone(),
            ..Record::of(&self.binding, pending)
        }
    }

    /// The record as it should be stored. None while there is nothing to say, or the object's must stay as it is.
    pub fn record(&mut self) -> Option<Arc<Record>> {
        let is_blank = matches!(self.binding, Binding::Unbound | Binding::Observing { .. })
            && self.contents.outputs.is_empty()
            && self.last.is_none()
            && self.trusted.is_none();
        if is_blank || matches!(self.binding, Binding::Unreadable | Binding::Restored(_)) {
            return None;
        }
        let content = Record { sequence: self.last.as_ref().map_or(0, |last| last.sequence), ..self.content() };
        if self.last.as_deref() != Some(&content) {
            self.highest_sequence = self.highest_sequence.saturating_add(1);
            self.last = Some(Record { sequence: self.highest_sequence, ..content }.into());
        }
        self.last.clone()
    }

    /// The record, if the annotation has to be written.
    pub fn for_annotation(&mut self, room: Room) -> Option<Arc<Record>> {
        let record = self.record()?;
        self.stored.annotation.as_ref().is_none_or(|stored| !stored.serves_for(&record, room)).then_some(record)
    }

    /// The record for status. One of version 1 gets no copy until it changes, so that an upgrade writes nothing.
    pub fn for_status(&mut self) -> Option<Arc<Record>> {
        self.record().filter(|record| record.sequence > 0)
    }

    pub fn wrote_annotation(&mut self, record: Arc<Record>) {
        self.stored.annotation = Some(record);
        self.wrote_status();
    }

    /// All that the ledger holds is on the object now.
    pub fn wrote_status(&mut self) {
        self.trusted = self.record().or(self.trusted.take());
        self.is_unsaved = false;
    }

    pub fn close(mut self) -> Option<Remembered> {
        let (deadline, is_unsaved) = (self.binding.deadline(), self.is_unsaved);
        let news = self.record().filter(|_| is_unsaved);
        Some(Remembered { record: news.or(self.trusted)?, deadline, is_unsaved })
    }
}

fn contents_of(source: Source<'_>, binding: &Binding, stored: &Stored) -> Contents {
    let whole = |record: &Record| Contents {
        applied: record.applied.clone(),
        pending: record.operation.as_ref().map(|operation| operation.applied.clone()).unwrap_or_default(),
        revision: record.revision.clone(),
        outputs: record.outputs.clone(),
        lost: record.lost,
        approval: record.approval.clone(),
    };
    match (source, binding) {
        (Source::Current(record), _) => whole(record),
        (Source::Foreign(record), _) => {
            let Contents { applied, pending, outputs, approval, .. } = whole(record);
            Contents {
                applied: applied.without_digests(),
                pending: pending.without_digests(),
                outputs,
                approval,
                ..Contents::default()
            }
        }
        (Source::Stale(record), _) if record.handed_back => Contents::default(),
        (_, Binding::Bound(_) | Binding::Inherited(Inherited { from_another_controller: false, .. })) => {
            let is_edited = stored.shown.observed_generation != Some(stored.generation);
            Contents { lost: is_edited.then_some(stored.generation), ..Contents::default() }
        }
        _ => Contents::default(),
    }
}
