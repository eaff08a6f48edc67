//! What a pass holds while it runs: a worker, of which there are many, and a turn, of which there are few.
//!
//! Turns keep the manager from starting more passes than the API server can serve. A pass gives up its turn while it
//! waits for a service, and its worker too while it only waits for other passes.

use std::cell::RefCell;
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

type Permit = RefCell<Option<OwnedSemaphorePermit>>;

pub struct Workers {
    places: Arc<Semaphore>,
    turns: Arc<Semaphore>,
}

pub struct Worker {
    workers: Arc<Workers>,
    place: Permit,
    turn: Permit,
}

tokio::task_local! {
    static WORKER: Worker;
}

impl Workers {
    pub fn new(workers: u32, turns: u32) -> Arc<Self> {
        let [places, turns] = [workers, turns].map(|count| Arc::new(Semaphore::new(count as usize)));
        Arc::new(Self { places, turns })
    }

    /// Passes that are under way wait for turns in the same line, so new ones start no faster than those go on.
    pub async fn next_free(self: &Arc<Self>) -> Worker {
        let place = take(&self.places).await;
        Worker { workers: Arc::clone(self), place: place.into(), turn: take(&self.turns).await.into() }
    }

    pub fn are_all_busy(&self) -> bool {
        self.places.available_permits() == 0
    }
}

impl Worker {
    pub fn run<T>(self, pass: impl Future<Output = T>) -> impl Future<Output = T> {
        WORKER.scope(self, pass)
    }
}

async fn take(permits: &Arc<Semaphore>) -> Option<OwnedSemaphorePermit> {
    Arc::clone(permits).acquire_owned().await.ok()
}

/// Lets another pass have the turn for as long as `wait` lasts.
pub async fn off_turn<T>(wait: impl Future<Output = T>) -> T {
    let workers = WORKER.try_with(|worker| worker.turn.take().map(|_| Arc::clone(&worker.workers)));
    let done = wait.await;
    if let Ok(Some(workers)) = workers {
        let turn = take(&workers.turns).await;
        WORKER.with(|worker| worker.turn.replace(turn));
    }
    done
}

/// Lets another pass have the worker too, for as long as `wait` is pending.
pub async fn aside<T>(wait: impl Future<Output = T>) -> T {
    let mut wait = pin!(wait);
    if let Poll::Ready(done) = futures::poll!(&mut wait) {
        return done;
    }
    let Ok(workers) = WORKER.try_with(|worker| Arc::clone(&worker.workers)) else { return wait.await };
    WORKER.with(|worker| worker.place.take());
    off_turn(async {
        let done = wait.await;
        let place = take(&workers.places).await;
        WORKER.with(|worker| worker.place.replace(place));
        done
    })
    .await
}

#[cfg(test)]
mod tests {
    use std::future::pending;

    use super::*;

    #[tokio::test]
    async fn a_pass_that_waits_has_no_turn_and_one_that_waits_for_others_no_worker() {
        let workers = Workers::new(1, 1);
        let free = || [&workers.places, &workers.turns].map(|it| it.available_permits());
        let pass = async {
            off_turn(async { assert_eq!(free(), [0, 1]) }).await;
            assert_eq!(free(), [0, 0]);
            aside(tokio::task::yield_now()).await;
            assert_eq!(free(), [0, 0]);
            let mut wait = pin!(aside(pending::<()>()));
            assert!(futures::poll!(&mut wait).is_pending());
            assert_eq!(free(), [1, 1]);
        };
        workers.next_free().await.run(pass).await;
    }
}
