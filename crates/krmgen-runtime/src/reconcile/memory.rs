//! What the process remembers of an object between passes.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::claims::Reservation;
use super::list_checks::ListCheck;
use super::status::{Change, Verdict};
use super::waits::Wait;
use crate::inquiry::Updates;
use crate::lifecycle::{Record, Remembered};

#[derive(Default)]
pub struct Memory {
    pub uid: String,
    /// A digest of all that the last pass was asked for.
    fingerprint: Option<u64>,
    pub failures: u32,
    pub polls: u32,
    /// How many passes in a row the service has refused as too quick.
    pub throttled: u32,
    /// Whether the last pass found an edit, and was put off.
    pub is_edited: bool,
    /// When the operation that is under way began, or was first seen.
    pub operation_since: Option<Instant>,
    /// The last call that waited for it.
    pub wait: Option<Box<Wait>>,
    /// Set while the last pass found the resource as desired.
    pub settled: Option<Settled>,
    /// The record, in case the object loses it or never got it.
    ledger: Option<Remembered<Kept>>,
    pub reservations: Vec<Reservation>,
    pub change: Option<Box<Change>>,
    /// A digest of the status last written.
    pub status: Option<u64>,
    /// None where they are empty, as most objects' are.
    pub updates: Option<Box<Updates>>,
    /// How the last write failed. It stays in view while that write is tried again.
    pub refusal: Option<Box<Verdict>>,
}

enum Kept {
    /// As JSON, which is far smaller.
    Whole(Box<str>),
    /// A digest of one that status holds too, where it is safe from `kubectl replace`.
    InStatus(u64),
}

fn digest(record: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(record)
}

pub struct Settled {
    pub at: Instant,
    /// The object's own interval at the time.
    pub interval: Option<Duration>,
    /// None when resyncs are off, or a List checks for it.
    pub resync_after: Option<Duration>,
    pub list_check: Option<Arc<ListCheck>>,
}

impl Settled {
    pub fn is_over(&self) -> bool {
        self.resync_after.is_some_and(|after| self.at.elapsed() >= after)
            || self.list_check.as_ref().is_some_and(|check| check.has_ended())
    }
}

impl Memory {
    pub fn new(uid: &str) -> Self {
        Self { uid: uid.to_owned(), ..Self::default() }
    }

    pub fn is_new(&self) -> bool {
        self.fingerprint.is_none()
    }

    /// Starts afresh if something else is asked for than last time. True if so, bar the first time.
    pub fn asked_for(&mut self, fingerprint: u64) -> bool {
        let changed = self.fingerprint.replace(fingerprint).is_some_and(|last| last != fingerprint);
        if changed {
            self.failures = 0;
            self.settled = None;
            self.refusal = None;
        }
        changed
    }

    /// `in_status` is the record that the object's status has.
    pub fn ledger(&self, in_status: Option<&str>) -> Option<Remembered> {
        let Remembered { record, deadline, is_unsaved } = self.ledger.as_ref()?;
        let record = match record {
            Kept::Whole(record) => record,
            Kept::InStatus(kept) => in_status.filter(|record| digest(record) == *kept)?,
        };
        Some(Remembered { record: Record::decode(record).ok()?.into(), deadline: *deadline, is_unsaved: *is_unsaved })
    }

    pub fn keep_ledger(&mut self, ledger: Option<Remembered>, in_status: Option<&str>) {
        self.ledger = ledger.and_then(|Remembered { record, deadline, is_unsaved }| {
            let record = record.encode();
            let record = match (in_status == Some(&record), deadline) {
                (true, None) => return None,
                (true, Some(_)) => Kept::InStatus(digest(&record)),
                (false, _) => Kept::Whole(record.as_str().into()),
            };
            Some(Remembered { record, deadline, is_unsaved })
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deadline_is_kept_with_the_record_that_it_is_for() {
        let record = |uid: &str| Record {
            uid: uid.into(),
            ..Record::decode(r#"{"version":1,"uid":"","generation":1}"#).unwrap()
        };
        let remembered =
            Remembered { record: record("a").into(), deadline: Some(Duration::from_secs(9)), is_unsaved: false };
        let (mut memory, same, other) = (Memory::default(), record("a").encode(), record("b").encode());
        memory.keep_ledger(Some(remembered.clone()), Some(&same));
        assert_eq!([memory.ledger(Some(&same)), memory.ledger(Some(&other))], [Some(remembered.clone()), None]);
        memory.keep_ledger(Some(remembered.clone()), Some(&other));
        assert_eq!(memory.ledger(None), Some(remembered));
    }
}
