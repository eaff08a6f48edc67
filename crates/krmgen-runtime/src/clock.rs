//! The one place where the lifecycle's time comes from.

use std::sync::LazyLock;
use std::time::Instant;

use k8s_openapi::jiff::Timestamp;

use crate::lifecycle::Now;

pub type Clock = fn() -> Now;

pub fn system() -> Now {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    Now { steady: START.elapsed(), wall: Timestamp::now() }
}
