//! Waiting on a condition.

use std::time::{Duration, Instant};

use crate::Error;

/// Only a failing test waits this long, so it can be generous to a loaded machine.
const PATIENCE: Duration = Duration::from_mins(2);
pub(crate) const INTERVAL: Duration = Duration::from_millis(50);

/// Paces a loop that looks for something, and ends it when it has taken too long.
pub(crate) struct Wait {
    wanted: String,
    started: Instant,
}

impl Wait {
    pub(crate) fn new(wanted: impl Into<String>) -> Self {
        Self { wanted: wanted.into(), started: Instant::now() }
    }

    /// `last` describes what was seen instead.
    pub(crate) async fn again(&self, last: impl FnOnce() -> String) -> Result<(), Error> {
        if self.started.elapsed() > PATIENCE {
            return Err(Error::Timeout { wanted: self.wanted.clone(), waited: PATIENCE, last: last() });
        }
        tokio::time::sleep(INTERVAL).await;
        Ok(())
    }
}
