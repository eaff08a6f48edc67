//! Whether the watches work that the manager cannot do without.

use std::sync::{Arc, Mutex, Weak};

use crate::lock;

enum State {
    Starting(String),
    Live,
    Dead(String),
}

/// The state of one watch. It counts until it is dropped.
pub struct WatchHealth(Arc<Mutex<State>>);

impl WatchHealth {
    pub fn live(&self) {
        *lock(&self.0) = State::Live;
    }

    pub fn dead(&self, why: String) {
        *lock(&self.0) = State::Dead(why);
    }
}

#[derive(Clone, Default)]
pub struct Watches(Arc<Mutex<Vec<Weak<Mutex<State>>>>>);

impl Watches {
    pub fn add(&self, plural: &str) -> WatchHealth {
        let state = Arc::new(Mutex::new(State::Starting(format!("{plural} are not listed yet"))));
        let mut all = lock(&self.0);
        all.retain(|other| other.strong_count() > 0);
        all.push(Arc::downgrade(&state));
        WatchHealth(state)
    }

    /// A line for each watch that is dead.
    pub fn dead(&self) -> Vec<String> {
        self.lines(|state| if let State::Dead(why) = state { Some(why.clone()) } else { None })
    }

    /// A line for each watch that is dead or has yet to start.
    pub fn unready(&self) -> Vec<String> {
        self.lines(|state| if let State::Dead(why) | State::Starting(why) = state { Some(why.clone()) } else { None })
    }

    fn lines(&self, line: impl Fn(&State) -> Option<String>) -> Vec<String> {
        lock(&self.0).iter().filter_map(Weak::upgrade).filter_map(|state| line(&lock(&state))).collect()
    }
}
