//! Where the passes that share a document meet. One at a time leads, and calls the service for all that wait.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::sync::Notify;

use crate::lock;

/// How long a document that nobody uses is remembered.
const LINGER: Duration = Duration::from_mins(1);

pub struct Documents<S> {
    /// Beside it, when it was last swept.
    all: Mutex<(HashMap<String, Kept<S>>, Instant)>,
}

/// With the time of its last use.
type Kept<S> = (Arc<Document<S>>, Instant);

pub struct Document<S> {
    /// Beside it, whether a pass leads.
    state: Mutex<(S, bool)>,
    changed: Notify,
}

/// The right to call the service about a document.
pub struct Lead<'a, S>(&'a Document<S>);

impl<S> Default for Documents<S> {
    fn default() -> Self {
        Self { all: Mutex::new((HashMap::new(), Instant::now())) }
    }
}

impl<S: Default> Documents<S> {
    pub fn of(&self, key: String) -> Arc<Document<S>> {
        let ((all, swept), now) = (&mut *lock(&self.all), Instant::now());
        if now - *swept > LINGER {
            all.retain(|_, (document, used)| Arc::strong_count(document) > 1 || now - *used < LINGER);
            *swept = now;
        }
        let new = || (Arc::new(Document { state: Mutex::default(), changed: Notify::new() }), now);
        let (document, used) = all.entry(key).or_insert_with(new);
        *used = now;
        Arc::clone(document)
    }
}

impl<S> Document<S> {
    pub fn with<T>(&self, change: impl FnOnce(&mut S) -> T) -> T {
        change(&mut lock(&self.state).0)
    }

    /// The same, for a change that those who wait may be looking for.
    pub fn publish(&self, change: impl FnOnce(&mut S)) {
        self.with(change);
        self.changed.notify_waiters();
    }

    /// Waits until another pass has brought what `found` looks for, or else until none leads.
    pub async fn found_or_lead<T>(&self, mut found: impl FnMut(&S) -> Option<T>) -> Result<T, Lead<'_, S>> {
        loop {
            let changed = self.changed.notified();
            {
                let (state, is_led) = &mut *lock(&self.state);
                if let Some(found) = found(state) {
                    return Ok(found);
                } else if !std::mem::replace(is_led, true) {
                    return Err(Lead(self));
                }
            }
            changed.await;
        }
    }
}

impl<S> Drop for Lead<'_, S> {
    fn drop(&mut self) {
        lock(&self.0.state).1 = false;
        self.0.changed.notify_waiters();
    }
}
