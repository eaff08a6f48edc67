//! Calls to a service's Wait method, which wake an object the moment that its operation ends.
//!
//! They only ever wake it. Its pass then polls as usual, so a Wait that fails or errs costs nothing but time.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::JoinSet;

use super::queue::{Priority, Queue};
use crate::cloud::WaitCall;
use crate::k8s::{ApiType, ObjectKey};
use crate::lock;

/// Over HTTP each takes a connection. Other operations are polled.
const AT_ONCE: usize = 128;
/// How long a kind is only polled, once its service has refused a Wait. Many declare the method and lack it.
const AFTER_REFUSAL: Duration = Duration::from_mins(10);

pub struct Waits {
    queue: Arc<Queue<ObjectKey>>,
    room: Arc<Semaphore>,
    refused_at: Mutex<HashMap<Arc<ApiType>, Instant>>,
}

/// Dropping it ends the call.
pub struct Wait {
    operation: String,
    /// The task lets go of this before it wakes the object.
    place: Weak<OwnedSemaphorePermit>,
    _task: JoinSet<()>,
}

impl Wait {
    pub fn is_under_way_for(&self, operation: &str) -> bool {
        self.operation == operation && self.place.strong_count() > 0
    }
}

impl Waits {
    pub fn new(queue: Arc<Queue<ObjectKey>>) -> Arc<Self> {
        Arc::new(Self { queue, room: Semaphore::new(AT_ONCE).into(), refused_at: Mutex::default() })
    }

    /// If the call comes back with no news, the object is woken when its next poll is due, after `pause`.
    pub fn start(
        self: &Arc<Self>,
        (key, operation): (&ObjectKey, &str),
        pause: Duration,
        call: impl FnOnce() -> Option<WaitCall>,
    ) -> Option<Wait> {
        if lock(&self.refused_at).get(&key.api).is_some_and(|at| at.elapsed() < AFTER_REFUSAL) {
            return None;
        }
        let held = Arc::new(Arc::clone(&self.room).try_acquire_owned().ok()?);
        let (call, place, mut task) = (call()?, Arc::downgrade(&held), JoinSet::new());
        let (waits, key, next_poll) = (Arc::clone(self), key.clone(), tokio::time::Instant::now() + pause);
        task.spawn(async move {
            let has_ended = call.send().await.unwrap_or_else(|error| {
                tracing::debug!(kind = %key.api.kind, "operations are polled, since a Wait failed: {}", error.code.as_str());
                lock(&waits.refused_at).insert(Arc::clone(&key.api), Instant::now());
                false
            });
            if !has_ended {
                tokio::time::sleep_until(next_poll).await;
            }
            drop(held);
            waits.queue.add(&key, Priority::Retry);
        });
        Some(Wait { operation: operation.to_owned(), place, _task: task })
    }
}
