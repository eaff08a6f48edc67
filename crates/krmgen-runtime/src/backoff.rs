//! How long to wait before trying again.

use std::time::Duration;

use krmgen_kind::call::{CallError, Code};

const FIRST_RETRY: Duration = Duration::from_millis(250);
const RETRIES_IN_PASS: u32 = 3;
/// A pass keeps its object in memory and acts on what it has read, so a longer wait ends it.
pub const LONGEST_IN_PASS: Duration = Duration::from_secs(5);
const SHORTEST_BETWEEN_POLLS: Duration = Duration::from_millis(400);
pub const LONGEST_BETWEEN_POLLS: Duration = Duration::from_secs(30);

pub fn doubled(first: Duration, count: u32, longest: Duration) -> Duration {
    first.saturating_mul(2_u32.saturating_pow(count.saturating_sub(1))).min(longest)
}

/// The pause after so many failures in a row, with jitter.
pub fn backoff(failures: u32, longest: Duration) -> Duration {
    doubled(FIRST_RETRY, failures, longest).mul_f64(0.75 + fastrand::f64() / 4.0)
}

/// The pause before a call is tried once more in the same pass. None unless the fault may pass by then.
pub fn pause_in_pass(error: &CallError, retries: u32) -> Option<Duration> {
    let pause = backoff(retries + 1, LONGEST_IN_PASS).max(error.retry_after.unwrap_or_default());
    (error.code == Code::Unavailable && retries < RETRIES_IN_PASS && pause <= LONGEST_IN_PASS).then_some(pause)
}

/// The time from one poll to the next. An operation's end is then seen within half a second, or a tenth of its length.
pub fn between_polls(age: Duration) -> Duration {
    (age * 2 / 21).clamp(SHORTEST_BETWEEN_POLLS, LONGEST_BETWEEN_POLLS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_operation_of_five_minutes_takes_at_most_sixty_polls() {
        let polls = std::iter::successors(Some(Duration::ZERO), |age| Some(*age + between_polls(*age)));
        let last = 1;
        assert!(polls.take_while(|age| *age < Duration::from_mins(5)).count() + last <= 60);
    }
}
