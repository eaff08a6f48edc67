//! The turn that a pass has among the workers, which it gives up while it only waits for other passes.

use std::cell::RefCell;
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// Each pass that has waited keeps its object in memory. Beyond this many, one that waits keeps its worker too.
const MOST_WAITING: usize = 512;

pub struct Workers {
    fresh: Arc<Semaphore>,
    /// For passes that have waited. They cannot share the first, since the dispatcher holds one of those while idle.
    resumed: Arc<Semaphore>,
    waiting: Arc<Semaphore>,
}

pub struct Worker {
    workers: Arc<Workers>,
    turn: RefCell<Option<OwnedSemaphorePermit>>,
    /// Kept until the pass ends. If a resumed pass could find no place, it would wait with a turn that the pass which
    /// it waits for needs.
    place: RefCell<Option<OwnedSemaphorePermit>>,
}

tokio::task_local! {
    static WORKER: Worker;
}

impl Workers {
    pub fn new(count: u32) -> Arc<Self> {
        let [fresh, resumed] = [(); 2].map(|()| Arc::new(Semaphore::new(count as usize)));
        Arc::new(Self { fresh, resumed, waiting: Arc::new(Semaphore::new(MOST_WAITING)) })
    }

    pub async fn next_free(self: &Arc<Self>) -> Worker {
        let turn = RefCell::new(Arc::clone(&self.fresh).acquire_owned().await.ok());
        Worker { workers: Arc::clone(self), turn, place: RefCell::default() }
    }
}

impl Worker {
    pub fn run<T>(self, pass: impl Future<Output = T>) -> impl Future<Output = T> {
        WORKER.scope(self, pass)
    }

    /// Gives up the turn, and returns where to get the next. None if too many wait already.
    fn step_aside(&self) -> Option<Arc<Semaphore>> {
        let place = self.place.take().or_else(|| Arc::clone(&self.workers.waiting).try_acquire_owned().ok())?;
        self.place.replace(Some(place));
        self.turn.take();
        Some(Arc::clone(&self.workers.resumed))
    }
}

/// Lets another pass have the worker for as long as `wait` is pending.
pub async fn aside<T>(wait: impl Future<Output = T>) -> T {
    let mut wait = pin!(wait);
    if let Poll::Ready(done) = futures::poll!(&mut wait) {
        return done;
    }
    let Ok(Some(resumed)) = WORKER.try_with(Worker::step_aside) else { return wait.await };
    let done = wait.await;
    let turn = resumed.acquire_owned().await.ok();
    WORKER.with(|worker| worker.turn.replace(turn));
    done
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_resumed_pass_gives_up_its_turn_however_many_wait() {
        let workers = Workers::new(1);
        let pass = async {
            aside(tokio::task::yield_now()).await;
            let _others: Vec<_> = std::iter::from_fn(|| workers.waiting.try_acquire().ok()).collect();
            assert_eq!(workers.resumed.available_permits(), 0);
            let mut wait = pin!(aside(std::future::pending::<()>()));
            assert!(futures::poll!(&mut wait).is_pending());
            assert_eq!(workers.resumed.available_permits(), 1);
        };
        workers.next_free().await.run(pass).await;
    }
}
