//! How hard each service is called for each project.
//!
//! A pass needs a [`Ticket`] before its first call, and gets none while its account is at a limit. So those that wait
//! are only keys in a line, and one account's trouble takes nothing from another. A pass that has begun waits for each
//! call's turn, though not for long.

mod limit;
mod pace;
mod window;

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use krmgen_definition::{Container, Endpoint};
use krmgen_kind::ResourceName;
use krmgen_kind::call::{CallError, Code};
pub use limit::{Limit, Urgency};
pub use pace::LONGEST_HINT;
use pace::Pace;
use tokio::sync::Notify;
use window::Window;

use crate::backoff::LONGEST_IN_PASS;
use crate::lock;

/// The reason that Google's services give a caller who is too quick.
const TOO_QUICK: &str = "RATE_LIMIT_EXCEEDED";

/// What a pass counts for. One that shares its calls takes twice as long, since it also waits for those before them.
const WEIGHT: u32 = 2;
const SHARING_WEIGHT: u32 = 1;

pub struct Hold {
    pub limit: Limit,
    /// None if only the end of a call or a pass can lift it.
    pub until: Option<Instant>,
}

/// Whether RESOURCE_EXHAUSTED is about the rate of calls. It also stands for a lack of room, which waiting does not mend.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Throttled {
    Surely,
    Perhaps,
}

impl Throttled {
    pub fn of(error: &CallError) -> Option<Self> {
        let reason = error.reason.as_ref().map(|reason| reason.replace('_', "").to_lowercase());
        match reason.as_deref() {
            _ if error.code != Code::ResourceExhausted => None,
            Some("ratelimitexceeded" | "userratelimitexceeded") => Some(Self::Surely),
            Some(_) if error.retry_after.is_none() => None,
            _ => Some(Self::Perhaps),
        }
    }
}

pub struct Budget {
    calls_per_second: u32,
    calls_at_once: Option<u32>,
    accounts: Mutex<HashMap<String, Arc<Account>>>,
    passes: Arc<Passes>,
}

struct Passes {
    /// The weight of all that may be under way. No account gets more than twice what it leaves free, so some remains.
    most: u32,
    weight: AtomicU32,
    /// Tells of the end of each call and pass.
    eased: Notify,
}

/// A service, and the project, folder or organization that is called in it.
pub struct Account {
    /// The service's host, or nothing if its protos name none.
    pub service: String,
    /// Such as `projects/acme`, or nothing for resources that lie in none.
    pub container: String,
    state: Mutex<State>,
    /// Held by the call that is next to go. The others wait for it in order.
    next_call: tokio::sync::Mutex<()>,
    all: Arc<Passes>,
}

struct State {
    pace: Pace,
    window: Window,
    /// That of its passes.
    weight: u32,
}

impl Budget {
    pub fn new(calls_per_second: u32, calls_at_once: Option<u32>, passes: u32) -> Self {
        let passes = Arc::new(Passes { most: passes * WEIGHT, weight: AtomicU32::new(0), eased: Notify::new() });
        Self { calls_per_second, calls_at_once, accounts: Mutex::default(), passes }
    }

    pub fn account(&self, endpoint: &Endpoint, scope: Option<&ResourceName>) -> Arc<Account> {
        let mut segments = scope.map_or("", ResourceName::as_str).split('/');
        let collection = segments.next().filter(|first| Container::ALL.iter().any(|c| c.collection() == *first));
        let container = collection.zip(segments.next()).map(|(all, id)| format!("{all}/{id}")).unwrap_or_default();
        let service = endpoint.host.as_deref().unwrap_or_default();
        let (key, mut accounts, now) = (format!("{service}/{container}"), lock(&self.accounts), Instant::now());
        if accounts.len() == accounts.capacity() && !accounts.contains_key(&key) {
            accounts.retain(|_, account| Arc::strong_count(account) > 1 || !lock(&account.state).pace.is_idle(now));
        }
        let new = || {
            let (pace, window) = (Pace::new(self.calls_per_second, now), Window::new(self.calls_at_once, now));
            let (state, all) = (Mutex::new(State { pace, window, weight: 0 }), Arc::clone(&self.passes));
            Arc::new(Account { service: service.to_owned(), container, state, next_call: ().into(), all })
        };
        Arc::clone(accounts.entry(key).or_insert_with(new))
    }

    /// Waits until a hold with no time may have been lifted. For one caller at a time.
    pub async fn eased(&self) {
        self.passes.eased.notified().await;
    }
}

impl Account {
    pub fn room(&self, urgency: Urgency, now: Instant) -> Result<(), Hold> {
        let state = lock(&self.state);
        state.pace.room(urgency, now).map_err(|(until, limit)| Hold { limit, until: Some(until) })?;
        let free = self.all.most.saturating_sub(self.all.weight.load(Ordering::Relaxed));
        if self.next_call.try_lock().is_err() {
            Err(Hold { limit: state.pace.limit(now), until: None })
        } else if state.window.has_room(urgency) && state.weight < free.saturating_mul(2) {
            Ok(())
        } else {
            Err(Hold { limit: Limit::Concurrency, until: None })
        }
    }

    /// Lets a pass in. One that `shares_calls` with others may make none of its own, and so pays for none.
    pub fn enter(self: &Arc<Self>, urgency: Urgency, shares_calls: bool) -> Result<Ticket, Hold> {
        let now = Instant::now();
        self.room(urgency, now)?;
        let mut state = lock(&self.state);
        if !shares_calls {
            state.pace.prepay(now);
        }
        let weight = if shares_calls { SHARING_WEIGHT } else { WEIGHT };
        state.weight += weight;
        self.all.weight.fetch_add(weight, Ordering::Relaxed);
        Ok(Ticket { account: Arc::clone(self), weight })
    }

    /// Waits for a call's turn. A pass would act on old reads after a long wait, so that fails, and it starts anew.
    pub async fn call(&self) -> Result<CallUnderWay<'_>, CallError> {
        let deadline = Instant::now() + LONGEST_IN_PASS;
        let _next = self.next_call.lock().await;
        loop {
            let now = Instant::now();
            let sent = {
                let mut state = lock(&self.state);
                state.pace.send(now).map(|()| state.window.began())
            };
            match sent {
                Ok(()) => return Ok(CallUnderWay { account: self, sent: now }),
                Err(due) if due <= deadline => tokio::time::sleep_until(due.into()).await,
                Err(_) => {
                    let mut error = CallError::new(Code::ResourceExhausted, "the call waits for the service's quota");
                    (error.reason, error.unsent) = (Some(TOO_QUICK.to_owned()), true);
                    return Err(error);
                }
            }
        }
    }
}

/// A pass's right to call for an account.
pub struct Ticket {
    account: Arc<Account>,
    weight: u32,
}

impl Ticket {
    pub fn is_for(&self, account: &Arc<Account>) -> bool {
        Arc::ptr_eq(&self.account, account)
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        lock(&self.account.state).weight -= self.weight;
        self.account.all.weight.fetch_sub(self.weight, Ordering::Relaxed);
        self.account.all.eased.notify_one();
    }
}

pub struct CallUnderWay<'a> {
    account: &'a Account,
    sent: Instant,
}

impl CallUnderWay<'_> {
    /// An object that `is_failing` already may only lack room, and must not slow the others down at each retry.
    pub fn ended(self, error: Option<&CallError>, is_failing: bool) {
        if error.is_some_and(|error| error.unsent) {
            return;
        }
        let (state, now) = (&mut *lock(&self.account.state), Instant::now());
        let throttled = error.and_then(Throttled::of).filter(|it| *it == Throttled::Surely || !is_failing);
        let hint = error.and_then(|error| error.retry_after);
        match throttled {
            Some(_) => state.pace.refused(self.sent, hint, now),
            None => state.pace.accepted(self.sent, now),
        }
        let is_overloaded = error.is_some_and(|it| matches!(it.code, Code::Unavailable | Code::DeadlineExceeded));
        state.window.answered(self.sent, throttled.is_some() || is_overloaded, now);
    }
}

impl Drop for CallUnderWay<'_> {
    fn drop(&mut self) {
        lock(&self.account.state).window.ended();
        self.account.all.eased.notify_one();
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn account(budget: &Budget, service: &str, name: &str) -> Arc<Account> {
        let pattern: krmgen_kind::NamePattern = "projects/{project}/things/{thing}".parse().unwrap();
        let endpoint = Endpoint { host: Some(service.into()), ..Endpoint::default() };
        budget.account(&endpoint, Some(&pattern.parse(name).unwrap()))
    }

    #[tokio::test]
    async fn a_hint_pauses_one_project_of_one_service() {
        let (budget, mut error) = (Budget::new(100, None, 8), CallError::new(Code::ResourceExhausted, ""));
        error.retry_after = Some(Duration::from_mins(1));
        account(&budget, "a", "projects/p/things/1").call().await.unwrap().ended(Some(&error), false);
        let hold =
            |service, name| account(&budget, service, name).enter(Urgency::Change, false).err().map(|it| it.limit);
        assert_eq!(hold("a", "projects/p/things/2"), Some(Limit::Quota));
        assert_eq!([hold("a", "projects/q/things/1"), hold("b", "projects/p/things/1")], [None, None]);
        assert!(account(&budget, "a", "projects/p/things/2").call().await.is_err_and(|error| error.unsent));
    }

    #[test]
    fn accounts_whose_passes_never_end_leave_room_for_another() {
        let budget = Budget::new(2000, None, 384);
        let fill = |project, shares_calls| {
            let account = account(&budget, "a", &format!("projects/{project}/things/1"));
            std::iter::from_fn(|| account.enter(Urgency::Change, shares_calls).ok()).collect::<Vec<_>>()
        };
        let held = ["p", "q", "r"].map(|project| fill(project, false));
        assert_eq!(held.each_ref().map(Vec::len), [256, 86, 28]);
        drop(held);
        assert_eq!(fill("s", false).len(), 256);
        assert_eq!(fill("t", true).len(), 512);
    }

    #[test]
    fn a_lack_of_room_is_no_throttling() {
        let of = |reason: Option<&str>| {
            let mut error = CallError::new(Code::ResourceExhausted, "");
            error.reason = reason.map(Into::into);
            Throttled::of(&error)
        };
        assert!([TOO_QUICK, "rateLimitExceeded"].iter().all(|reason| of(Some(reason)) == Some(Throttled::Surely)));
        assert!(of(None) == Some(Throttled::Perhaps) && of(Some("QUOTA_EXCEEDED")).is_none());
    }
}
