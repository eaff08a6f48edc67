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
    use std::time::Duration;

    use tokio::sync::Mutex;
    use tokio::task::{JoinSet, yield_now};

    use super::*;

    /// Each pass takes a lock twice while aside, as the passes of one document take the lead to read and to write.
    #[tokio::test]
    async fn more_passes_than_can_wait_aside_all_end() {
        let (workers, lead, mut passes) = (Workers::new(2), Arc::new(Mutex::new(())), JoinSet::new());
        let all = async {
            for _ in 0..2 * MOST_WAITING {
                let lead = Arc::clone(&lead);
                passes.spawn(workers.next_free().await.run(async move {
                    for _ in 0..2 {
                        let _held = aside(lead.lock()).await;
                        // Slow enough for the others to pile up.
                        for _ in 0..20 {
                            yield_now().await;
                        }
                    }
                }));
            }
            passes.join_all().await.len()
        };
        assert_eq!(tokio::time::timeout(Duration::from_mins(1), all).await, Ok(2 * MOST_WAITING));
    }
}
