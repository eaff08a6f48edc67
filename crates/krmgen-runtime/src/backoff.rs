//! How long to wait before trying again.

use std::time::Duration;

const FIRST_RETRY: Duration = Duration::from_millis(250);

pub fn doubled(first: Duration, count: u32, longest: Duration) -> Duration {
    first.saturating_mul(2_u32.saturating_pow(count.saturating_sub(1))).min(longest)
}

/// The pause after so many failures in a row, with jitter.
pub fn backoff(failures: u32, longest: Duration) -> Duration {
    doubled(FIRST_RETRY, failures, longest).mul_f64(0.75 + fastrand::f64() / 4.0)
}
