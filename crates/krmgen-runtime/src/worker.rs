//! The turn that a pass has among the workers, which it gives up while it only waits for other passes.

use std::cell::RefCell;
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// Each pass that waits keeps its object in memory. Beyond this many, one keeps its worker too.
const MOST_WAITING: usize = 512;

pub struct Workers {
    fresh: Arc<Semaphore>,
    /// For passes that have waited. They cannot share the first, since the dispatcher holds one of those while idle.
    resumed: Arc<Semaphore>,
    waiting: Semaphore,
}

pub struct Worker {
    workers: Arc<Workers>,
    turn: RefCell<Option<OwnedSemaphorePermit>>,
}

tokio::task_local! {
    static WORKER: Worker;
}

impl Workers {
    pub fn new(count: u32) -> Arc<Self> {
        let [fresh, resumed] = [(); 2].map(|()| Arc::new(Semaphore::new(count as usize)));
        Arc::new(Self { fresh, resumed, waiting: Semaphore::new(MOST_WAITING) })
    }

    pub async fn next_free(self: &Arc<Self>) -> Worker {
        Worker { workers: Arc::clone(self), turn: RefCell::new(Arc::clone(&self.fresh).acquire_owned().await.ok()) }
    }
}

impl Worker {
    pub fn run<T>(self, pass: impl Future<Output = T>) -> impl Future<Output = T> {
        WORKER.scope(self, pass)
    }
}

/// Lets another pass have the worker for as long as `wait` is pending.
pub async fn aside<T>(wait: impl Future<Output = T>) -> T {
    let mut wait = pin!(wait);
    if let Poll::Ready(done) = futures::poll!(&mut wait) {
        return done;
    }
    let Ok(workers) = WORKER.try_with(|worker| Arc::clone(&worker.workers)) else { return wait.await };
    let Ok(_place) = workers.waiting.try_acquire() else { return wait.await };
    WORKER.with(|worker| worker.turn.take());
    let done = wait.await;
    let turn = Arc::clone(&workers.resumed).acquire_owned().await.ok();
    WORKER.with(|worker| worker.turn.replace(turn));
    done
}
