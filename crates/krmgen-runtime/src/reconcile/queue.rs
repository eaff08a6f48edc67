//! One work queue for all kinds: by priority, with delays, and never one key twice at once.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;
use std::sync::Mutex;
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::Instant;

use crate::lock;

/// Most urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    /// New or edited, or something that it depends on is.
    Changed,
    Retry,
    Resync,
}

/// Where a key is. The numbers keep equals in order of arrival.
#[derive(Clone, Copy)]
enum Slot {
    Ready(Priority, u64),
    Delayed(Instant, u64),
    Running { again: Option<Priority> },
}

struct State<K> {
    slots: HashMap<K, Slot>,
    ready: BTreeMap<(Priority, u64), K>,
    delayed: BTreeMap<(Instant, u64), (K, Priority)>,
    arrivals: u64,
}

pub struct Queue<K> {
    state: Mutex<State<K>>,
    changed: Notify,
}

impl<K> Default for Queue<K> {
    fn default() -> Self {
        let state = State { slots: HashMap::new(), ready: BTreeMap::new(), delayed: BTreeMap::new(), arrivals: 0 };
        Self { state: Mutex::new(state), changed: Notify::new() }
    }
}

impl<K: Clone + Eq + Hash> State<K> {
    fn make_ready(&mut self, key: K, priority: Priority) {
        self.arrivals += 1;
        self.slots.insert(key.clone(), Slot::Ready(priority, self.arrivals));
        self.ready.insert((priority, self.arrivals), key);
    }

    /// The most urgent key that is due, else when the next one will be.
    fn take(&mut self) -> Result<(K, Priority), Option<Instant>> {
        let now = Instant::now();
        while let Some(due) = self.delayed.first_entry().filter(|entry| entry.key().0 <= now) {
            let (key, priority) = due.remove();
            self.make_ready(key, priority);
        }
        let ((priority, _), key) =
            self.ready.pop_first().ok_or_else(|| self.delayed.keys().next().map(|(at, _)| *at))?;
        self.slots.insert(key.clone(), Slot::Running { again: None });
        Ok((key, priority))
    }

    fn delay(&mut self, key: &K, delay: Duration, priority: Priority) {
        let Some(at) = Instant::now().checked_add(delay) else { return };
        self.arrivals += 1;
        self.slots.insert(key.clone(), Slot::Delayed(at, self.arrivals));
        self.delayed.insert((at, self.arrivals), (key.clone(), priority));
    }
}

impl<K: Clone + Eq + Hash> Queue<K> {
    /// Makes a key due now, or as soon as its pass ends.
    pub fn add(&self, key: &K, priority: Priority) {
        let state = &mut *lock(&self.state);
        match state.slots.get_mut(key) {
            Some(Slot::Running { again }) => return *again = Some(again.map_or(priority, |other| other.min(priority))),
            Some(Slot::Ready(other, _)) if *other <= priority => return,
            Some(Slot::Ready(other, arrival)) => drop(state.ready.remove(&(*other, *arrival))),
            Some(Slot::Delayed(at, arrival)) => drop(state.delayed.remove(&(*at, *arrival))),
            None => {}
        }
        state.make_ready(key.clone(), priority);
        self.changed.notify_one();
    }

    /// Makes a key due after `delay`, unless it is queued already. One that is running runs again.
    pub fn add_later(&self, key: &K, delay: Duration, priority: Priority) {
        let state = &mut *lock(&self.state);
        match state.slots.get_mut(key) {
            Some(Slot::Running { again }) => *again = again.or(Some(priority)),
            Some(_) => {}
            None => state.delay(key, delay, priority),
        }
        self.changed.notify_one();
    }

    /// How many keys are due, for each priority.
    pub fn depths(&self) -> Vec<(&'static str, usize)> {
        let (state, now) = (lock(&self.state), Instant::now());
        let overdue = state.delayed.iter().take_while(|((at, _), _)| *at <= now).map(|(_, (_, priority))| *priority);
        let mut depths = vec![("changed", 0), ("retry", 0), ("resync", 0)];
        for priority in state.ready.keys().map(|(priority, _)| *priority).chain(overdue) {
            depths[priority as usize].1 += 1;
        }
        depths
    }

    /// Waits for a key, which is not handed out again before [`Self::finish`]. For one caller at a time.
    pub async fn next(&self) -> (K, Priority) {
        loop {
            match self.take() {
                Ok(due) => return due,
                Err(until) => self.changed(until).await,
            }
        }
    }

    /// As [`Self::next`], but fails with the time at which a key will be due.
    pub fn take(&self) -> Result<(K, Priority), Option<Instant>> {
        lock(&self.state).take()
    }

    /// Hands out this key, due or not. If its pass is under way, it runs again after that.
    pub fn take_key(&self, key: &K, priority: Priority) -> Option<Priority> {
        let state = &mut *lock(&self.state);
        let mut priority = priority;
        match state.slots.get_mut(key) {
            Some(Slot::Running { again }) => {
                *again = again.or(Some(priority));
                return None;
            }
            Some(Slot::Ready(other, arrival)) => {
                state.ready.remove(&(*other, *arrival));
                priority = priority.min(*other);
            }
            Some(Slot::Delayed(at, arrival)) => drop(state.delayed.remove(&(*at, *arrival))),
            None => {}
        }
        state.slots.insert(key.clone(), Slot::Running { again: None });
        Some(priority)
    }

    /// Waits until [`Self::take`] may have more to give, and no longer than `until`.
    pub async fn changed(&self, until: Option<Instant>) {
        match until {
            Some(due) => drop(tokio::time::timeout_at(due, self.changed.notified()).await),
            None => self.changed.notified().await,
        }
    }

    /// Ends a key's pass, and says when it is next due.
    pub fn finish(&self, key: &K, next: Option<(Duration, Priority)>) {
        let mut state = lock(&self.state);
        if let Some(Slot::Running { again: Some(priority) }) = state.slots.remove(key) {
            state.make_ready(key.clone(), priority);
        } else if let Some((delay, priority)) = next {
            state.delay(key, delay, priority);
        }
        self.changed.notify_one();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drain(queue: &Queue<&'static str>) -> Vec<&'static str> {
        std::iter::from_fn(|| queue.take().ok()).map(|(key, _)| key).collect()
    }

    #[test]
    fn edits_go_before_retries_and_retries_before_resyncs() {
        let queue = Queue::default();
        for key in ["resync", "edited later"] {
            queue.add(&key, Priority::Resync);
        }
        queue.add(&"retry", Priority::Retry);
        queue.add(&"new", Priority::Changed);
        queue.add(&"new", Priority::Resync);
        queue.add(&"edited later", Priority::Changed);
        assert_eq!(drain(&queue), ["new", "edited later", "retry", "resync"]);
    }

    #[test]
    fn a_key_added_during_its_pass_runs_once_after_it() {
        let queue = Queue::default();
        queue.add(&"a", Priority::Changed);
        assert_eq!(drain(&queue), ["a"]);
        queue.add(&"a", Priority::Changed);
        queue.add(&"a", Priority::Changed);
        assert!(drain(&queue).is_empty());
        queue.finish(&"a", None);
        assert_eq!(drain(&queue), ["a"]);
    }

    #[test]
    fn a_delayed_key_waits_unless_it_is_edited() {
        let queue = Queue::default();
        for (key, delay) in [("later", Duration::from_hours(1)), ("due", Duration::ZERO)] {
            queue.finish(&key, Some((delay, Priority::Retry)));
        }
        assert_eq!(drain(&queue), ["due"]);
        queue.add(&"later", Priority::Changed);
        assert_eq!(drain(&queue), ["later"]);
        assert!(lock(&queue.state).delayed.is_empty());
    }
}
