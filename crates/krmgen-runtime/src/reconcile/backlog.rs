//! Tells an operator which limit is holding work back, in a metric and in the log.

use std::collections::BTreeMap;
use std::time::Duration;

use super::shared::Shared;
use crate::cloud::transport::Limit;

const BETWEEN_LOOKS: Duration = Duration::from_secs(10);
/// A backlog that lasts is logged at every so many looks.
const LOOKS_PER_LINE: u32 = 6;

/// The objects that are due and wait for one limit.
#[derive(Default)]
pub struct Backlog {
    pub objects: usize,
    /// The project with the most of them, and how many.
    worst: (usize, String),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    Service(Limit),
    Workers,
    ApiServer,
}

impl Cause {
    pub fn label(self) -> &'static str {
        self.words().0
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Service(Limit::Rate) => ("calls-per-second", "--calls-per-second; raise it if the quota allows"),
            Self::Service(Limit::Quota) => ("quota", "the service's quota; ask for a higher one"),
            Self::Service(Limit::Concurrency) => ("service", "the service, which is slow to answer earlier calls"),
            Self::Workers => ("workers", "a worker; raise --workers"),
            Self::ApiServer => ("api-server", "the API server, or for the manager's CPU"),
        }
    }
}

/// By cause and service. The service is empty for a cause that all share.
pub fn measure(shared: &Shared) -> BTreeMap<(Cause, String), Backlog> {
    let ours = (if shared.workers.are_all_busy() { Cause::Workers } else { Cause::ApiServer }, String::new());
    let mut backlogs = BTreeMap::<_, Backlog>::new();
    for (account, limit, objects) in shared.lines.lengths() {
        let key = limit.map_or_else(|| ours.clone(), |limit| (Cause::Service(limit), account.service.clone()));
        let backlog = backlogs.entry(key).or_default();
        backlog.objects += objects;
        if limit.is_some() && objects > backlog.worst.0 {
            backlog.worst = (objects, account.container.clone());
        }
    }
    let queued: usize = shared.queue.depths().iter().map(|(_, depth)| depth).sum();
    backlogs.entry(ours).or_default().objects += queued;
    backlogs
}

/// Never returns. A backlog that only one look finds is no news.
pub async fn log(shared: &Shared) {
    let mut looks = BTreeMap::<_, u32>::new();
    loop {
        tokio::time::sleep(BETWEEN_LOOKS).await;
        let before = std::mem::take(&mut looks);
        for (key, Backlog { objects, worst: (_, project) }) in measure(shared) {
            if objects == 0 {
                continue;
            }
            let count = before.get(&key).map_or(0, |count| count + 1);
            if count % LOOKS_PER_LINE == 1 {
                let [service, project] = [&key.1, &project].map(|name| Some(name.as_str()).filter(|it| !it.is_empty()));
                tracing::info!(
                    limit = key.0.label(),
                    service,
                    project,
                    "{objects} objects wait for {}",
                    key.0.words().1
                );
            }
            looks.insert(key, count);
        }
    }
}
