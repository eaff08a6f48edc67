//! How fast each service is called for each project. A call never waits here: a pass that would overdraw the budget
//! is put off before it begins, and so holds no worker.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use krmgen_definition::{Container, Endpoint};
use krmgen_kind::ResourceName;
use krmgen_kind::call::{CallError, Code};

use crate::lock;

/// How many calls may be made at once, as the time that it takes to earn them.
const BURST: Duration = Duration::from_secs(1);
/// The longest that one retry hint holds up a whole project. The object that got it waits for all of it.
const LONGEST_PAUSE: Duration = Duration::from_mins(1);
/// A read, a write and a read.
const CALLS_PER_PASS: u32 = 3;

/// A service, and the project, folder or organization that is called in it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Account(String);

impl Account {
    pub fn new(endpoint: &Endpoint, scope: Option<&ResourceName>) -> Self {
        let mut segments = scope.map_or("", ResourceName::as_str).split('/');
        let container = segments.next().filter(|first| Container::ALL.iter().any(|c| c.collection() == *first));
        let (collection, id) = container.zip(segments.next()).unwrap_or_default();
        Self(format!("{}/{collection}/{id}", endpoint.host.as_deref().unwrap_or_default()))
    }
}

#[derive(Clone, Copy)]
pub enum Urgency {
    /// Someone is waiting for it.
    Change,
    /// A resync or a retry, which leaves half of the burst to changes.
    Routine,
}

struct Balance {
    /// When the calls so far will have been earned.
    earned_at: Instant,
    paused_until: Instant,
    /// First calls that were charged when their pass was let in, so that many cannot get in on one balance.
    prepaid: u32,
    /// When the last pass that was put off will return, by urgency. Spacing them keeps a crowd from coming back at once.
    lines: [Instant; 2],
}

pub struct Budget {
    per_call: Duration,
    balances: Mutex<HashMap<Account, Balance>>,
}

impl Budget {
    pub fn new(calls_per_second: u32) -> Self {
        Self { per_call: Duration::from_secs(1) / calls_per_second.max(1), balances: Mutex::default() }
    }

    /// Lets a pass in, or says how long to put it off.
    pub fn admit(&self, account: &Account, urgency: Urgency, now: Instant) -> Result<(), Duration> {
        self.with(account, now, |balance| {
            let (credit, line) = match urgency {
                Urgency::Change => (BURST, 0),
                Urgency::Routine => (BURST / 2, 1),
            };
            let wait = (balance.earned_at - now).saturating_sub(credit).max(balance.paused_until - now);
            if wait.is_zero() {
                balance.earned_at += self.per_call;
                balance.prepaid += 1;
                return Ok(());
            }
            let line = &mut balance.lines[line];
            *line = (now + wait).max(*line + self.per_call * CALLS_PER_PASS);
            Err(*line - now)
        })
    }

    pub fn charge(&self, account: &Account, now: Instant) {
        self.with(account, now, |balance| match balance.prepaid.checked_sub(1) {
            Some(left) => balance.prepaid = left,
            None => balance.earned_at += self.per_call,
        });
    }

    /// Being throttled uses up the burst, and its hint pauses the account.
    pub fn failed(&self, account: &Account, error: &CallError, now: Instant) {
        if error.code == Code::ResourceExhausted {
            let pause = error.retry_after.unwrap_or_default().min(LONGEST_PAUSE);
            self.with(account, now, |balance| {
                balance.paused_until = balance.paused_until.max(now + pause);
                balance.earned_at = balance.earned_at.max(balance.paused_until + BURST / 2);
            });
        }
    }

    fn with<T>(&self, account: &Account, now: Instant, change: impl FnOnce(&mut Balance) -> T) -> T {
        let mut balances = lock(&self.balances);
        if balances.len() == balances.capacity() && !balances.contains_key(account) {
            balances.retain(|_, balance| balance.earned_at > now);
        }
        let fresh = Balance { earned_at: now, paused_until: now, prepaid: 0, lines: [now; 2] };
        let balance = balances.entry(account.clone()).or_insert(fresh);
        if balance.earned_at < now {
            (balance.earned_at, balance.prepaid) = (now, 0);
        }
        change(balance)
    }
}

#[cfg(test)]
mod tests {
    use std::cmp::Reverse;
    use std::collections::BinaryHeap;

    use super::*;

    fn account(service: &str, name: &str) -> Account {
        let pattern: krmgen_kind::NamePattern = "projects/{project}/things/{thing}".parse().unwrap();
        Account::new(
            &Endpoint { host: Some(service.into()), ..Endpoint::default() },
            Some(&pattern.parse(name).unwrap()),
        )
    }

    #[test]
    fn ten_thousand_passes_keep_to_the_rate_and_are_put_off_about_once_each() {
        let (budget, account, start) = (Budget::new(100), account("a", "projects/p/things/1"), Instant::now());
        let mut due: BinaryHeap<_> = (0..10_000).map(|_| Reverse(start)).collect();
        let (mut calls, mut put_off, mut elapsed) = (0, 0, 0.0);
        while let Some(Reverse(now)) = due.pop() {
            elapsed = (now - start).as_secs_f64();
            if let Err(wait) = budget.admit(&account, Urgency::Routine, now) {
                put_off += 1;
                due.push(Reverse(now + wait));
            } else {
                (0..3).for_each(|_| budget.charge(&account, now));
                calls += 3;
                assert!(f64::from(calls) <= 100.0 * (elapsed + 1.0), "{calls} calls in {elapsed} s");
            }
        }
        assert!(put_off < 11_000 && elapsed < 310.0, "put off {put_off} times, over {elapsed} s");
    }

    #[test]
    fn a_change_goes_ahead_of_resyncs_that_wait() {
        let (budget, account, now) = (Budget::new(100), account("a", "projects/p/things/1"), Instant::now());
        let admitted = (0..1000).filter(|_| budget.admit(&account, Urgency::Routine, now).is_ok()).count();
        assert_eq!(admitted, 51);
        assert_eq!(budget.admit(&account, Urgency::Change, now), Ok(()));
    }

    #[test]
    fn a_hint_pauses_one_project_of_one_service() {
        let (budget, now, hint) = (Budget::new(100), Instant::now(), Duration::from_secs(7));
        let mut error = CallError::new(Code::ResourceExhausted, "");
        error.retry_after = Some(hint);
        budget.failed(&account("a", "projects/p/things/1"), &error, now);
        let admit = |service, name, now| budget.admit(&account(service, name), Urgency::Change, now);
        assert_eq!(admit("a", "projects/p/things/2", now), Err(hint));
        assert_eq!(admit("a", "projects/q/things/1", now), Ok(()));
        assert_eq!(admit("b", "projects/p/things/1", now), Ok(()));
        assert_eq!(admit("a", "projects/p/things/2", now + hint), Ok(()));
    }
}
