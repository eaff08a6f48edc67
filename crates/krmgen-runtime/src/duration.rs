//! Durations on the command line.

use std::time::Duration;

/// Reads one as Kubernetes writes them, such as `30s` or `1h30m`. None if it is negative.
pub fn parse(text: &str) -> Option<Duration> {
    text.parse::<kube::core::Duration>().ok().filter(|duration| !duration.is_negative()).map(Duration::from)
}
