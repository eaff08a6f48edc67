//! Whether a pass has anything to do, and when the next is due.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use krmgen_kind::call::Code;
use krmgen_kind::health::{self, Health};

use super::list_checks::{Siblings, can_list};
use super::memory::{Memory, Settled};
use super::queue::Priority;
use super::shared::Shared;
use super::store::intent_digest;
use super::verdict::{Outcome, unready};
use super::waits;
use crate::backoff::{LONGEST_BETWEEN_POLLS, backoff, between_polls, doubled};
use crate::catalog::LoadedKind;
use crate::cloud::{Failure, WaitCall};
use crate::config_connector::Caller;
use crate::inquiry::{Inquiry, ReconcileError};
use crate::k8s::{Object, ObjectKey};
use crate::lifecycle::{Binding, Bound, Wait};
use crate::plan::{
    Annotations, Checkup, Desired, FINALIZER, MANAGED_CONDITION, Mode, RECORD_ANNOTATION, Reason, has_outputs,
};
use crate::policy::Resource;

const LONGEST_RETRY: Duration = Duration::from_mins(2);
const LONGEST_POLL: Duration = Duration::from_secs(15);
/// For a resource that is on its way to health, which a task can be for days.
const LONGEST_CHECKUP: Duration = Duration::from_mins(1);
/// The first and the longest pause after an operation has failed. Each attempt may disturb the resource.
const AFTER_OPERATION: (Duration, Duration) = (Duration::from_secs(2), Duration::from_mins(10));
/// The same where it found the request wrong in itself, which only an edit is likely to mend.
const AFTER_INVALID_OPERATION: (Duration, Duration) = (Duration::from_mins(1), Duration::from_hours(1));
/// For a write that waits for its turn. Nothing tells when that has come.
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// The age from which an operation is waited for, if its service can do that.
const WORTH_A_WAIT: Duration = Duration::from_secs(5);

/// How soon a resource that matches its spec is read again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    Usual,
    /// It is on its way to health.
    Converging,
    /// Its object is not Ready until it gets there, so it is read even with resyncs off.
    Unready,
}

impl Pace {
    pub fn of(checkup: Option<&Checkup>) -> Self {
        match checkup {
            Some(checkup) if unready(checkup).is_some() => Self::Unready,
            Some(checkup) if checkup.is_converging() => Self::Converging,
            _ => Self::Usual,
        }
    }
}

pub struct Schedule<'a> {
    pub shared: &'a Shared,
    pub kind: &'a LoadedKind,
    pub key: &'a ObjectKey,
    pub object: &'a Object,
    pub began: Instant,
    /// Queue priority.
    pub priority: Priority,
    /// None while the namespace may make no call.
    pub caller: Option<&'a Caller>,
}

impl Schedule<'_> {
    /// A digest of all that is asked for. A referent's change often leaves the value that we take from it as it was.
    pub fn fingerprint(&self, desired: Option<&Desired>) -> u64 {
        let mut hasher = DefaultHasher::new();
        (intent_digest(self.kind, self.object), desired.map(Desired::fingerprint), self.caller).hash(&mut hasher);
        hasher.finish()
    }

    /// `is_new` says that this process has not seen the object before.
    pub fn is_due(&self, memory: &mut Memory, inquiry: &Inquiry<'_>, mode: Mode, is_new: bool) -> bool {
        let (last, interval) = (memory.settled.take(), self.own_interval());
        let Some(desired) = inquiry.desired.as_ref().filter(|_| self.is_at_rest(inquiry, mode)) else { return true };
        let is_off = interval == Some(Duration::ZERO);
        // A Secret or a label may have changed while no manager ran, and only a pass can tell.
        let is_untouched = is_new
            && self.priority == Priority::Resync
            && !desired.secrets.come_from_objects()
            && !desired.has_lost_a_label(&inquiry.ledger.contents.applied.labels);
        match last {
            Some(last) if last.interval == interval && !last.is_over() => memory.settled = Some(last),
            Some(_) if is_off => self.settle(memory, inquiry, (Some(mode), Pace::Usual), 0.0),
            None if is_untouched && (is_off || (self.resync().is_some() && self.is_healthy())) => {
                self.settle(memory, inquiry, (Some(mode), Pace::Usual), 0.0);
            }
            _ => return true,
        }
        false
    }

    /// Whether the object is as the last pass in this mode would have left it.
    fn is_at_rest(&self, inquiry: &Inquiry<'_>, mode: Mode) -> bool {
        let (object, ledger, unmanaged) = (self.object, &inquiry.ledger, self.object.condition(MANAGED_CONDITION));
        let is_whole = if mode == Mode::Observe {
            Reason::Observed.is_of(unmanaged)
                && object.is_observed()
                && (object.is_ready() || Reason::Drifted.is_of(object.ready()))
        } else {
            let is_owned =
                |name: &String| self.shared.claims.other_owner(self.key, &Resource::new(self.kind, name)).is_none();
            unmanaged.is_none()
                && object.is_settled()
                && object.has_finalizer(&self.kind.qualified(FINALIZER))
                && object.annotation(&self.kind.qualified(RECORD_ANNOTATION)).is_some()
                && ledger.was_ours()
                && matches!(ledger.binding, Binding::Bound(_))
                && ledger.binding.claims().all(is_owned)
        };
        is_whole && !ledger.is_unsaved() && ledger.binding.operation().is_none()
    }

    fn is_healthy(&self) -> bool {
        self.object
            .condition(health::CONDITION)
            .and_then(|it| Health::parse(it.reason))
            .is_none_or(Health::is_converged)
    }

    /// Returns when the object is next due.
    pub fn next(
        &self,
        memory: &mut Memory,
        inquiry: &Inquiry<'_>,
        manner: (Option<Mode>, Pace),
        result: &Result<Outcome, ReconcileError>,
    ) -> Option<(Duration, Priority)> {
        let wait = memory.wait.take();
        let delay = match result {
            Ok(Outcome::Released | Outcome::Paused | Outcome::LeftAlone) => {
                memory.settled = None;
                return None;
            }
            Ok(outcome @ (Outcome::UpToDate | Outcome::Drifted(_) | Outcome::NotDue)) => {
                if *outcome != Outcome::NotDue {
                    self.settle(memory, inquiry, manner, 0.5);
                }
                let settled = memory.settled.as_ref()?;
                return Some((settled.resync_after?.saturating_sub(settled.at.elapsed()), Priority::Resync));
            }
            Ok(Outcome::Throttled(hint)) => return Some((*hint, Priority::Retry)),
            Ok(Outcome::Waiting(Wait::Operation)) => {
                return Some((self.next_poll(memory, inquiry, wait), Priority::Retry));
            }
            Ok(waiting) => {
                memory.polls += 1;
                // A holder wakes the object when it goes, and the other two wait for a person.
                let is_for_long = matches!(
                    waiting,
                    Outcome::Waiting(Wait::Holders(_)) | Outcome::Duplicated(_) | Outcome::Unapproved(_)
                );
                let pause = backoff(memory.polls, if is_for_long { LONGEST_RETRY } else { LONGEST_POLL });
                let resync = self.resync().filter(|_| matches!(waiting, Outcome::Unapproved(_)));
                return Some((resync.map_or(pause, |resync| resync.min(pause)), Priority::Retry));
            }
            Err(ReconcileError::Deferred(wait)) => return wait.map(|wait| (wait, Priority::Retry)),
            // A blocked pass only reads, so it can keep the pace of a resync.
            Err(ReconcileError::Blocked(_)) => {
                backoff(memory.failures + 1, self.resync().map_or(LONGEST_RETRY, |resync| resync.min(LONGEST_RETRY)))
            }
            Err(ReconcileError::Cloud(failure)) => pause_after(failure, memory.failures + 1),
            Err(_) => backoff(memory.failures + 1, LONGEST_RETRY),
        };
        memory.settled = None;
        memory.failures += 1;
        Some((delay, Priority::Retry))
    }

    /// A young operation is polled so often that waiting for it would gain nothing.
    fn next_poll(&self, memory: &mut Memory, inquiry: &Inquiry<'_>, last: Option<Box<waits::Wait>>) -> Duration {
        let since = *memory.operation_since.get_or_insert(self.began);
        let polled = self.began.max(since);
        let pause = between_polls(polled - since).saturating_sub(polled.elapsed());
        let Some(operation) = inquiry.ledger.binding.operation().filter(|_| polled - since >= WORTH_A_WAIT) else {
            return pause;
        };
        let Self { shared, key, object, .. } = *self;
        let call = || {
            let clients = shared.clients_for(key, &shared.terms_for(key)).ok()?;
            WaitCall::new(&clients, (shared.kind(&key.api)?, object), &operation.name, inquiry.scope())
        };
        let start = || shared.waits.start((key, &operation.name), pause, call).map(Box::new);
        memory.wait = last.filter(|wait| wait.is_under_way_for(&operation.name)).or_else(start);
        if memory.wait.is_some() { LONGEST_BETWEEN_POLLS } else { pause }
    }

    /// The mean resync period, unless resyncs are off.
    fn resync(&self) -> Option<Duration> {
        Some(self.own_interval().unwrap_or(self.shared.settings.resync)).filter(|period| !period.is_zero())
    }

    /// When the resync that this pass is a part of fell due, if it is one that the parts of a document share.
    pub fn shared_resync(&self, inquiry: &Inquiry<'_>) -> Option<Instant> {
        let is_routine = self.priority == Priority::Resync && self.object.is_settled() && !self.object.is_deleting();
        Instant::now().checked_sub(self.since_shared_resync(inquiry, self.resync().filter(|_| is_routine)?)?)
    }

    /// The parts of one document fall due together, so that one read serves them all. Its name picks the moment.
    fn since_shared_resync(&self, inquiry: &Inquiry<'_>, period: Duration) -> Option<Duration> {
        let mut hasher = DefaultHasher::new();
        self.kind.definition.part.as_ref().and(inquiry.scope())?.as_str().rsplitn(3, '/').last().hash(&mut hasher);
        let nanos = ((self.shared.clock)().steady.as_nanos() + u128::from(hasher.finish())) % period.as_nanos();
        u64::try_from(nanos).ok().map(Duration::from_nanos)
    }

    fn own_interval(&self) -> Option<Duration> {
        Annotations::of(self.kind, self.object).interval().ok().flatten()
    }

    /// The next check falls within one period, which starts `lead` periods from now.
    fn settle(&self, memory: &mut Memory, inquiry: &Inquiry<'_>, (mode, pace): (Option<Mode>, Pace), lead: f64) {
        memory.polls = if pace == Pace::Usual { 0 } else { memory.polls + 1 };
        let after = self.resync().map(|period| match self.since_shared_resync(inquiry, period) {
            Some(since) => period.saturating_sub(since),
            None => period.mul_f64(lead + fastrand::f64()),
        });
        let soon = backoff(memory.polls + 1, LONGEST_CHECKUP);
        let listed =
            after.filter(|_| pace == Pace::Usual && mode.is_some_and(Mode::manages)).zip(self.siblings(inquiry));
        let has_blanks = inquiry.desired.as_ref().is_some_and(Desired::has_blanks);
        let list_check = listed
            .map(|(after, (siblings, id))| self.shared.list_checks.join(siblings, (self.key, &id), has_blanks, after));
        let resync_after = match pace {
            Pace::Usual => after.filter(|_| list_check.is_none()),
            Pace::Converging => after.map(|after| after.min(soon)),
            Pace::Unready => Some(after.map_or(soon, |after| after.min(soon))),
        };
        memory.settled = Some(Settled { at: Instant::now(), interval: self.own_interval(), resync_after, list_check });
        memory.failures = 0;
        memory.refusal = None;
    }

    /// The List that can check the object, and its id there. None if only a pass of its own can.
    fn siblings(&self, inquiry: &Inquiry<'_>) -> Option<(Siblings, String)> {
        let settings = &self.shared.settings;
        let is_plain = matches!(inquiry.ledger.binding, Binding::Bound(Bound { stray: None, .. }))
            && self.own_interval().is_none()
            && !has_outputs(self.kind, self.object);
        let name = inquiry.scope().filter(|_| settings.list_for_drift && is_plain && can_list(self.kind))?;
        let has_own_caller = self.caller != Some(&Caller::default());
        let tenant =
            self.key.namespace.clone().filter(|namespace| has_own_caller || settings.tenants.has_entry(namespace));
        Some((Siblings { api: self.key.api.clone(), parent: name.parent(), tenant }, name.id().to_owned()))
    }
}

fn pause_after(failure: &Failure, failures: u32) -> Duration {
    let is_invalid = matches!(failure.error.code, Code::InvalidArgument | Code::OutOfRange);
    let (first, longest) = if is_invalid { AFTER_INVALID_OPERATION } else { AFTER_OPERATION };
    let pause = match (failure.is_wait(), failure.in_operation) {
        (true, true) => doubled(AFTER_OPERATION.0, failures, LONGEST_RETRY),
        (true, false) => backoff(failures, LONGEST_WAIT),
        (false, true) => doubled(first, failures, longest),
        (false, false) => backoff(failures, LONGEST_RETRY),
    };
    pause.max(failure.error.retry_after.unwrap_or_default())
}
