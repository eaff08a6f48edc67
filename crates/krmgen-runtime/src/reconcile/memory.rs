//! What the process remembers of an object between passes. Losing it costs at most a read or a repeated update.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::claims::Reservation;
use super::drift::Cover;
use super::status::Change;
use crate::backoff::doubled;
use crate::plan::{Difference, Record, Secrets, Update};

const FIRST_RESEND: Duration = Duration::from_mins(1);
const LAST_RESEND: Duration = Duration::from_hours(6);

#[derive(Default)]
pub struct Memory {
    pub uid: String,
    /// A digest of all that the last pass was asked for.
    fingerprint: Option<u64>,
    pub failures: u32,
    pub polls: u32,
    /// Set while the last pass found the resource as desired.
    pub settled: Option<Settled>,
    pub created_at: Option<Instant>,
    /// A record that could not be stored. It is newer than the object's.
    pub unsaved: Option<Box<Record>>,
    /// The record while a create or an operation is under way, in case the object loses it. As JSON, which is far
    /// smaller, since thousands may be under way.
    pub unfinished: Option<Box<str>>,
    pub reservation: Option<Reservation>,
    pub change: Option<Box<Change>>,
    /// A digest of the status last written.
    pub status: Option<u64>,
    /// The update that was last sent, until its outcome is known.
    pub attempt: Option<Attempt>,
    /// The secrets in the write that is under way, which its error may echo.
    pub secrets: Secrets,
    /// The request id of a delete whose outcome is unknown.
    pub delete_id: Option<String>,
    pub postpone_resets: bool,
    /// Updates that succeeded, by mask path, until their differences are seen to be gone.
    sent: HashMap<String, Sent>,
}

pub struct Settled {
    pub at: Instant,
    /// The object's own interval at the time.
    pub interval: Option<Duration>,
    /// None when resyncs are off, or a List checks for it.
    pub resync_after: Option<Duration>,
    pub cover: Option<Arc<Cover>>,
}

impl Settled {
    pub fn is_over(&self) -> bool {
        self.resync_after.is_some_and(|after| self.at.elapsed() >= after)
            || self.cover.as_ref().is_some_and(|cover| cover.is_lifted())
    }
}

pub struct Attempt {
    pub mask: Vec<String>,
    pub differences: Vec<Difference>,
    /// Of the mask and the body.
    pub digest: u64,
    pub request_id: String,
}

struct Sent {
    paths: Vec<String>,
    /// False if the service may not have carried it out.
    certain: bool,
    count: u32,
    again_at: Instant,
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
            (self.failures, self.settled, self.attempt, self.postpone_resets) = (0, None, None, false);
            self.sent.clear();
        }
        changed
    }

    /// The last update has ended. If it may not have been carried out, it can be sent once more at once.
    pub fn update_ended(&mut self, certain: bool) {
        self.postpone_resets = false;
        let Some(Attempt { mask, differences, .. }) = self.attempt.take() else { return };
        for masked in mask {
            let count = self.sent.get(&masked).map_or(1, |sent| sent.count + 1);
            let pause = if certain || count > 1 { doubled(FIRST_RESEND, count, LAST_RESEND) } else { Duration::ZERO };
            let paths = differences.iter().filter(|difference| difference.mask.contains(&masked));
            let paths = paths.map(|difference| difference.path.clone()).collect();
            self.sent.insert(masked, Sent { paths, certain, count, again_at: Instant::now() + pause });
        }
    }

    /// Forgets the updates whose differences are gone.
    pub fn still_differs(&mut self, update: Option<&Update>) {
        let differences = update.map_or(&[][..], |update| &update.differences);
        self.sent.retain(|_, sent| differences.iter().any(|difference| sent.paths.contains(&difference.path)));
    }

    /// The mask paths of the updates that the service carried out, and whose differences have not been seen to go.
    pub fn accepted(&self) -> Vec<String> {
        self.sent.iter().filter(|(_, sent)| sent.certain).map(|(masked, _)| masked.clone()).collect()
    }

    /// False while a difference that survived its own update is backed off.
    pub fn may_send(&self, masked: &str) -> bool {
        self.sent.get(masked).is_none_or(|sent| sent.again_at <= Instant::now())
    }
}
