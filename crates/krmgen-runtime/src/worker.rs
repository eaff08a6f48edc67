//! What a pass holds while it runs: a worker, of which there are many, and a turn, of which there are few.
//!
//! Turns keep the manager from starting more passes than the API server can serve. A pass gives up its turn while it
//! waits for a service, and its worker too while it only waits for other passes.

use std::cell::{Cell, RefCell};
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::Instant;

type Permit = RefCell<Option<OwnedSemaphorePermit>>;

pub struct Workers {
    places: Arc<Semaphore>,
    turns: Arc<Semaphore>,
    /// Each lets a pass start with no turn, in the stead of one that waited longer for its service than for turns.
    /// Otherwise none would start until the line for turns was empty, and all would then wait for the service at once.
    successors: Semaphore,
    most_successors: usize,
}

pub struct Worker {
    workers: Arc<Workers>,
    place: Permit,
    turn: Permit,
    is_off_turn: Cell<bool>,
    waited_for_service: Cell<Duration>,
    waited_for_turns: Cell<Duration>,
}

tokio::task_local! {
    static WORKER: Worker;
}

impl Workers {
    pub fn new(workers: u32, turns: u32) -> Arc<Self> {
        let most_successors = turns as usize;
        let [places, turns] = [workers, turns].map(|count| Arc::new(Semaphore::new(count as usize)));
        Arc::new(Self { places, turns, successors: Semaphore::new(0), most_successors })
    }

    /// Passes that are under way wait for turns in the same line, so new ones start no faster than those go on.
    pub async fn next_free(self: &Arc<Self>) -> Worker {
        let place = take(&self.places).await;
        let turn = tokio::select! {
            biased;
            turn = take(&self.turns) => turn,
            Ok(successor) = self.successors.acquire() => {
                successor.forget();
                None
            }
        };
        Worker {
            workers: Arc::clone(self),
            place: place.into(),
            turn: turn.into(),
            is_off_turn: Cell::default(),
            waited_for_service: Cell::default(),
            waited_for_turns: Cell::default(),
        }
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

impl Drop for Worker {
    fn drop(&mut self) {
        let Workers { successors, most_successors, .. } = &*self.workers;
        if self.waited_for_service > self.waited_for_turns && successors.available_permits() < *most_successors {
            successors.add_permits(1);
        }
    }
}

async fn take(permits: &Arc<Semaphore>) -> Option<OwnedSemaphorePermit> {
    Arc::clone(permits).acquire_owned().await.ok()
}

/// Lets another pass have the turn for as long as `wait` lasts.
pub async fn off_turn<T>(wait: impl Future<Output = T>) -> T {
    let workers = WORKER.try_with(|worker| {
        worker.turn.take();
        (!worker.is_off_turn.replace(true)).then(|| Arc::clone(&worker.workers))
    });
    let began = Instant::now();
    let done = wait.await;
    if let Ok(Some(workers)) = workers {
        let ended = Instant::now();
        let turn = take(&workers.turns).await;
        WORKER.with(|worker| {
            worker.turn.replace(turn);
            worker.is_off_turn.set(false);
            worker.waited_for_service.update(|sum| sum + (ended - began));
            worker.waited_for_turns.update(|sum| sum + ended.elapsed());
        });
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

    use futures::FutureExt;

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

    #[tokio::test]
    async fn a_new_pass_skips_the_line_for_turns_only_after_one_that_mostly_waited_for_its_service() {
        for (for_service, for_turns, skips) in [(3, 1, true), (1, 3, false)] {
            let workers = Workers::new(3, 1);
            let ended = workers.next_free().await;
            ended.waited_for_service.set(Duration::from_secs(for_service));
            ended.waited_for_turns.set(Duration::from_secs(for_turns));
            drop(ended);
            let _busy = workers.next_free().await;
            let successor = workers.next_free().now_or_never();
            assert_eq!(successor.is_some(), skips);
            assert!(workers.next_free().now_or_never().is_none());
            // It needs a turn like any other once it has called its service.
            assert!(successor.is_none_or(|worker| worker.run(off_turn(async {})).now_or_never().is_none()));
        }
    }
}
