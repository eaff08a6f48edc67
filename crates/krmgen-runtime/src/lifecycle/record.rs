//! The sync record: a binding as it is stored. Its JSON is a promise to users, and version 1 is a part of version 2.

use std::collections::BTreeSet;

use k8s_openapi::jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::approval::Approval;
use super::binding::{Binding, Creating, Name, Origin, Replacing, Stage, Verb};
use crate::k8s::to_the_second;
use crate::plan::Applied;

const VERSION: u64 = 2;

#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    #[error("is damaged ({0}); remove it")]
    Damaged(#[from] serde_json::Error),
    #[error("has version {0}, and this manager reads {VERSION}; upgrade it")]
    Newer(u64),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Record {
    pub uid: String,
    /// The object's name, which tells a restore from a copy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object: Option<String>,
    /// The object's generation when this was written.
    pub generation: i64,
    /// Rises with each change, so that the newest of an object's copies can be told.
    pub sequence: u64,
    /// Whether the object has gone back to a legacy controller.
    #[serde(skip_serializing_if = "is_false")]
    pub handed_back: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alias: Option<Name>,
    #[serde(skip_serializing_if = "is_false")]
    pub adopted: bool,
    /// Whether a create with no answer is unaccounted for, besides the one in `creating`.
    #[serde(skip_serializing_if = "is_false")]
    pub stray: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub creating: Option<Intent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operation: Option<StoredOperation>,
    /// The generation at which the object was Ready before it had a record.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inherited: Option<i64>,
    /// Whether it was Ready under us then, and not under another controller.
    #[serde(skip_serializing_if = "is_false")]
    pub forgotten: bool,
    /// The generation of an edit that came with the loss of every copy of the record.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lost: Option<i64>,
    #[serde(skip_serializing_if = "Applied::is_empty")]
    pub applied: Applied,
    /// The resource's update time or etag when `applied.unreadable` was known to hold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revision: Option<String>,
    /// Where outputs were published, as in `ConfigMap/cache`.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub outputs: BTreeSet<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replacing: Option<ReplacementStage>,
    #[serde(skip_serializing_if = "Approval::is_empty")]
    pub approval: Approval,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ReplacementStage {
    Deleting,
    Deleted,
}

/// A create that may have been sent.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Intent {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<Name>,
    pub generation: i64,
    /// RFC 3339.
    pub since: String,
    /// Whether the object had a resource of this name before.
    #[serde(skip_serializing_if = "is_false")]
    pub again: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<IntentOutcome>,
    /// The resource that the reply named, if that has another id than was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub made: Option<Name>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum IntentOutcome {
    Succeeded,
    Ended,
    Misnamed,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct StoredOperation {
    pub name: String,
    pub verb: Verb,
    /// What the record's `applied` becomes if it succeeds.
    #[serde(default, skip_serializing_if = "Applied::is_empty")]
    pub applied: Applied,
}

/// What the status that is about to be written can hold, in the CRD that is installed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Room {
    pub for_record: bool,
    /// Whether it will name the resource.
    pub for_name: bool,
}

#[expect(clippy::trivially_copy_pass_by_ref, reason = "serde passes a reference")]
fn is_false(flag: &bool) -> bool {
    !flag
}

impl Record {
    pub fn decode(text: &str) -> Result<Self, RecordError> {
        #[derive(Deserialize)]
        struct Head {
            version: u64,
        }
        let Head { version } = serde_json::from_str(text)?;
        if version > VERSION {
            return Err(RecordError::Newer(version));
        }
        let mut record: Self = serde_json::from_str(text)?;
        if version == 1 {
            record.handed_back = record.generation == 0;
            let is_named = record.name.is_some() && record.operation.is_none();
            if let Some(intent) = record.creating.as_mut().filter(|_| is_named) {
                // Only a reply gives an id that was not asked for, and a failure took away the request id.
                let has_succeeded = intent.made.is_some() || intent.parent.is_some();
                let has_ended = intent.request_id.is_none().then_some(IntentOutcome::Ended);
                intent.outcome = has_succeeded.then_some(IntentOutcome::Succeeded).or(has_ended);
            }
        }
        Ok(record)
    }

    pub fn encode(&self) -> String {
        #[derive(Serialize)]
        struct Versioned<'a> {
            version: u64,
            #[serde(flatten)]
            record: &'a Record,
        }
        serde_json::to_string(&Versioned { version: VERSION, record: self }).expect("a record has only string keys")
    }

    /// The members that hold a binding. `pending` is what the success of its operation makes true.
    pub fn of(binding: &Binding, pending: &Applied) -> Self {
        let operation = binding.operation();
        let mut record = Self {
            name: binding.claims().next().cloned(),
            adopted: binding.origin() == Some(Origin::Adopted),
            operation: operation.map(|it| StoredOperation { name: it.name, verb: it.verb, applied: pending.clone() }),
            ..Self::default()
        };
        match binding {
            Binding::Inherited(inherited) => {
                record.inherited = Some(inherited.generation);
                record.forgotten = !inherited.from_another_controller;
            }
            Binding::Creating(creating) => {
                record.stray = creating.resent;
                record.creating = Some(Intent::of(creating));
            }
            Binding::Misnamed { made } => {
                let (outcome, made) = (Some(IntentOutcome::Misnamed), Some(made.clone()));
                record.creating = Some(Intent { outcome, made, ..Intent::default() });
            }
            Binding::Bound(bound) => {
                record.alias.clone_from(&bound.alias);
                record.stray = bound.stray.is_some();
                record.replacing = bound.replacing.map(|replacing| match replacing {
                    Replacing::Deleting(_) => ReplacementStage::Deleting,
                    Replacing::Deleted => ReplacementStage::Deleted,
                });
            }
            Binding::Unbound | Binding::Unreadable | Binding::Observing { .. } | Binding::Restored(_) => {}
        }
        record
    }

    /// Whether this annotation need not be rewritten for `newer`, because status tells the rest. A restore drops
    /// status, so only what a Get can find out again is left to it.
    pub fn serves_for(&self, newer: &Self, room: Room) -> bool {
        let mut newer = Self { sequence: self.sequence, ..newer.clone() };
        if room.for_record && newer.name.is_some() && self.operation.is_none() {
            newer.operation = None;
            if let (Some(new), Some(old)) = (&mut newer.creating, &self.creating) {
                new.outcome = old.outcome;
            }
        }
        if room.for_name && newer.creating.is_none() && self.is_ended_by_status(newer.name.as_deref()) {
            newer.creating.clone_from(&self.creating);
        }
        // Version 1 did not name the object.
        newer.object.take_if(|_| self.object.is_none());
        *self == newer
    }

    /// Whether a status that names the resource shows that the create in this record has ended.
    pub fn is_ended_by_status(&self, shown: Option<&str>) -> bool {
        let is_first = self.creating.as_ref().is_some_and(|intent| !intent.again);
        is_first && self.operation.is_none() && self.name.is_some() && self.name.as_deref() == shown
    }
}

impl Intent {
    fn of(creating: &Creating) -> Self {
        let (outcome, made) = match &creating.stage {
            Stage::Sent | Stage::Running(_) => (None, None),
            Stage::Succeeded { made } => (Some(IntentOutcome::Succeeded), made.clone()),
            Stage::Ended => (Some(IntentOutcome::Ended), None),
        };
        Self {
            request_id: creating.request_id.clone(),
            parent: creating.parent.clone(),
            generation: creating.generation,
            since: to_the_second(creating.since),
            again: creating.earlier.is_some(),
            outcome,
            made,
        }
    }

    /// A stamp that cannot be read is long ago, and one from a clock that was ahead is now.
    pub fn first_sent(&self, now: Timestamp) -> Timestamp {
        self.since.parse().unwrap_or(Timestamp::UNIX_EPOCH).min(now)
    }
}
