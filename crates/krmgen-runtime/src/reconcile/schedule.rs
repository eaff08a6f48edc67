//! Whether a pass has anything to do, and when the next is due.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use krmgen_kind::health::{self, Health};

use super::drift::{Siblings, can_list};
use super::memory::Settled;
use super::pass::{Halt, Outcome, Pass};
use super::queue::Priority;
use super::store::intent_digest;
use crate::backoff::backoff;
use crate::plan::{Desired, MANAGED_CONDITION, Mode, Reason, has_outputs};
use crate::policy::Resource;

const LONGEST_RETRY: Duration = Duration::from_mins(2);
const LONGEST_POLL: Duration = Duration::from_secs(15);
/// For a resource that is on its way to health, which a task can be for days.
const LONGEST_CHECKUP: Duration = Duration::from_mins(1);

impl Pass<'_> {
    /// Whether there is anything to do. A referent's change often leaves the value that we take from it as it was.
    pub fn is_due(&mut self, desired: Option<&Desired>) -> bool {
        let mut hasher = DefaultHasher::new();
        (intent_digest(self.kind, self.object), desired.map(Desired::fingerprint)).hash(&mut hasher);
        let (is_new, interval) = (self.memory.is_new(), self.own_interval());
        self.edited = self.memory.asked_for(hasher.finish());
        let (last, Some(desired)) = (self.memory.settled.take(), desired.filter(|_| self.is_at_rest())) else {
            return true;
        };
        match last {
            _ if interval == Some(Duration::ZERO) && (is_new || last.is_some()) => self.settle(0.0),
            None if is_new && self.can_wait(desired) => self.settle(0.0),
            Some(last) if last.interval == interval && !last.is_over() => self.memory.settled = Some(last),
            _ => return true,
        }
        false
    }

    /// Whether the object is as the last pass in this mode would have left it.
    fn is_at_rest(&self) -> bool {
        let unmanaged = &self.object.condition(MANAGED_CONDITION)["reason"];
        let whole = if self.mode == Some(Mode::Observe) {
            *unmanaged == Reason::Observed.as_str()
                && self.object.observed_generation() == Some(self.object.generation())
                && (self.object.is_settled() || self.object.ready()["reason"] == Reason::Drifted.as_str())
        } else {
            unmanaged.is_null()
                && self.object.is_settled()
                && self.has_finalizer()
                && self.stored.is_some()
                && self.record.inherited.is_none()
                && self.owns()
        };
        whole && !self.irreplaceable && self.record.operation.is_none()
    }

    fn owns(&self) -> bool {
        let resource = self.record.name.as_ref().map(|name| Resource::new(self.kind, name));
        resource.is_none_or(|resource| !self.controller.claims.is_anothers(self.key, &resource))
    }

    /// Whether an object that this process has not seen before can wait for its first check for drift. A Secret may
    /// have changed while no manager ran, and only a pass can tell.
    fn can_wait(&self, desired: &Desired) -> bool {
        let health = self.object.condition(health::CONDITION);
        self.priority == Priority::Resync
            && self.resync().is_some()
            && !desired.secrets.come_from_objects()
            && health["reason"].as_str().and_then(Health::parse).is_none_or(Health::is_converged)
    }

    /// Returns when the object is next due.
    pub fn schedule(&mut self, result: &Result<Outcome, Halt>) -> Option<(Duration, Priority)> {
        let resync = self.resync();
        let halt = match result {
            Ok(Outcome::Released | Outcome::Paused | Outcome::LeftAlone) => {
                self.memory.settled = None;
                return None;
            }
            Ok(Outcome::Waiting) => {
                self.memory.polls += 1;
                return Some((backoff(self.memory.polls, LONGEST_POLL), Priority::Retry));
            }
            Ok(outcome) => {
                if *outcome != Outcome::NotDue {
                    self.settle(0.5);
                }
                let settled = self.memory.settled.as_ref()?;
                return Some((settled.resync_after?.saturating_sub(settled.at.elapsed()), Priority::Resync));
            }
            Err(Halt::Deferred(wait)) => return Some((*wait, Priority::Retry)),
            Err(halt) => halt,
        };
        self.memory.settled = None;
        self.memory.failures += 1;
        let failures = self.memory.failures;
        let delay = match halt {
            // A blocked pass only reads, so it can keep the pace of a resync.
            Halt::Blocked(_) => backoff(failures, resync.map_or(LONGEST_RETRY, |resync| resync.min(LONGEST_RETRY))),
            Halt::Cloud(failure) => backoff(failures, LONGEST_RETRY).max(failure.error.retry_after.unwrap_or_default()),
            _ => backoff(failures, LONGEST_RETRY),
        };
        Some((delay, Priority::Retry))
    }

    /// The mean resync period, unless resyncs are off.
    fn resync(&self) -> Option<Duration> {
        Some(self.own_interval().unwrap_or(self.controller.settings.resync)).filter(|period| !period.is_zero())
    }

    fn own_interval(&self) -> Option<Duration> {
        self.object.interval(self.kind).ok().flatten()
    }

    /// The next check falls within one period, which starts `lead` periods from now.
    fn settle(&mut self, lead: f64) {
        let polls = if self.converging { self.memory.polls + 1 } else { 0 };
        let mut settled =
            Settled { at: Instant::now(), interval: self.own_interval(), resync_after: None, cover: None };
        if let Some(period) = self.resync() {
            let after = period.mul_f64(lead + fastrand::f64());
            if self.converging {
                settled.resync_after = Some(after.min(backoff(polls + 1, LONGEST_CHECKUP)));
            } else if let Some((siblings, id)) = self.siblings() {
                settled.cover = Some(self.controller.drift.cover(siblings, self.key, &id, after));
            } else {
                settled.resync_after = Some(after);
            }
        }
        self.memory.settled = Some(settled);
        (self.memory.failures, self.memory.polls, self.memory.attempt) = (0, polls, None);
    }

    /// The List that can check the object, and its id there. None if only a pass of its own can.
    fn siblings(&self) -> Option<(Siblings, String)> {
        let settings = &self.controller.settings;
        let is_plain =
            self.mode == Some(Mode::Manage) && self.own_interval().is_none() && !has_outputs(self.kind, self.object);
        let name =
            self.known_name().ok().flatten().filter(|_| settings.list_for_drift && is_plain && can_list(self.kind))?;
        let tenant = self.key.namespace.clone().filter(|namespace| settings.tenants.has_entry(namespace));
        Some((Siblings { api: self.key.api.clone(), parent: name.parent(), tenant }, name.id().to_owned()))
    }
}
