//! Whether this process may still act. It runs out by the clock, so a leader that stalls cannot overstay.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use crate::lock;

/// Clones share it. Without leader election it never ends.
#[derive(Clone, Default)]
pub struct LeaderFence(Arc<Mutex<Option<Instant>>>);

impl LeaderFence {
    pub fn holds(&self) -> bool {
        lock(&self.0).is_none_or(|end| Instant::now() < end)
    }

    pub fn end_at(&self, end: Instant) {
        *lock(&self.0) = Some(end);
    }
}
