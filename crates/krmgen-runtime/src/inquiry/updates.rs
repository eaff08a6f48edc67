//! What the process remembers of its recent writes to one resource.
//!
//! Losing it costs a repeated update, or an issued value that could not be stored.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use super::messages::name_paths;
use crate::backoff::doubled;
use crate::cloud::{Failure, new_request_id};
use crate::plan::{Applied, Cause, Difference, Secrets, Update};

const FIRST_RESEND: Duration = Duration::from_mins(1);
const LAST_RESEND: Duration = Duration::from_hours(6);
/// How much of a refusal the record keeps.
const REFUSAL_BYTES: usize = 200;

/// Its times are on the steady clock.
#[derive(Default)]
pub struct Updates {
    /// The update that was last sent, until its outcome is known.
    attempt: Option<Attempt>,
    /// Updates that succeeded, by mask path, until their differences are seen to be gone.
    sent: HashMap<String, Sent>,
    /// Removed fields wait, so that a reset which the service refuses holds up no other edit.
    pub postpone_resets: bool,
    /// The secrets in the write that is under way, which its error may echo.
    pub secrets: Secrets,
    /// The request id of a delete whose outcome is unknown.
    pub delete_id: Option<String>,
    /// In base64, the value that only the reply to a create holds, until it is stored.
    pub issued: Option<String>,
}

struct Attempt {
    mask: Vec<String>,
    differences: Vec<Difference>,
    /// Of the mask and the body.
    digest: u64,
    request_id: String,
}

struct Sent {
    /// Each path in the object, with the value that it was to get.
    aims: HashSet<(String, String)>,
    /// False if the service may not have carried it out.
    certain: bool,
    count: u32,
    again_at: Duration,
}

impl Updates {
    pub fn is_empty(&self) -> bool {
        let Self { attempt: None, sent, postpone_resets: false, secrets, delete_id: None, issued: None } = self else {
            return false;
        };
        sent.is_empty() && secrets.is_empty()
    }

    /// Something else is asked for now. An operation under way may still echo its secrets.
    pub fn start_afresh(&mut self) {
        *self = Self { secrets: std::mem::take(&mut self.secrets), issued: self.issued.take(), ..Self::default() };
    }

    /// Returns the request id. A service answers one that it knows with the first reply, whatever the request holds
    /// now, so only the very same update has the same id.
    pub fn begin(&mut self, mask: Vec<String>, differences: Vec<Difference>, digest: u64) -> String {
        let retried = self.attempt.take().filter(|attempt| attempt.digest == digest);
        let request_id = retried.map_or_else(new_request_id, |attempt| attempt.request_id);
        self.attempt = Some(Attempt { mask, differences, digest, request_id: request_id.clone() });
        request_id
    }

    /// The last update has ended. If it may not have been carried out, it can be sent once more at once.
    pub fn ended(&mut self, certain: bool, now: Duration) {
        self.postpone_resets = false;
        let Some(Attempt { mask, differences, .. }) = self.attempt.take() else { return };
        for masked in mask {
            let count = self.sent.get(&masked).map_or(1, |sent| sent.count + 1);
            let pause = if certain || count > 1 { doubled(FIRST_RESEND, count, LAST_RESEND) } else { Duration::ZERO };
            let aims = differences.iter().filter(|difference| difference.mask.contains(&masked)).map(aim).collect();
            self.sent.insert(masked, Sent { aims, certain, count, again_at: now + pause });
        }
    }

    /// The last update has failed for certain. True if a reset may be to blame, and the next plan will do without it.
    pub fn refused(&mut self, failure: &Failure, applied: &mut Applied) -> bool {
        let differences = self.attempt.take().map(|attempt| attempt.differences).unwrap_or_default();
        let is_reset = |difference: &Difference| difference.cause == Cause::Removed;
        if !failure.rejects_content() || !differences.iter().any(is_reset) {
            return false;
        }
        self.postpone_resets = !differences.iter().all(is_reset);
        if !self.postpone_resets {
            tracing::debug!("the service refuses to reset {}", name_paths(&differences));
            let mut why = failure.to_string();
            why.truncate(why.floor_char_boundary(REFUSAL_BYTES));
            for reset in differences {
                applied.forget(&reset.field);
                applied.kept.insert(reset.field, why.clone());
            }
        }
        true
    }

    /// Forgets the updates whose differences are gone.
    pub fn still_differs(&mut self, update: Option<&Update>) {
        let differences = update.map_or(&[][..], |update| &update.differences);
        self.sent.retain(|_, sent| differences.iter().any(|difference| sent.aims.contains(&aim(difference))));
        self.attempt.take_if(|_| differences.is_empty());
    }

    /// The mask paths of the updates that the service carried out, and whose differences have not been seen to go.
    pub fn accepted(&self) -> Vec<String> {
        self.sent.iter().filter(|(_, sent)| sent.certain).map(|(masked, _)| masked.clone()).collect()
    }

    /// False while a difference that survived its own update is backed off.
    pub fn may_send(&self, masked: &str, now: Duration) -> bool {
        self.sent.get(masked).is_none_or(|sent| sent.again_at <= now)
    }
}

/// A field may be given two values in turn, as by a stop and a start.
fn aim(difference: &Difference) -> (String, String) {
    (difference.path.clone(), difference.desired.to_string())
}
