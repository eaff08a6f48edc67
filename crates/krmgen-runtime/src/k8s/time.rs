//! Times as Kubernetes writes them.

use k8s_openapi::jiff::Timestamp;

/// RFC 3339, as in conditions and events.
pub fn to_the_second(time: Timestamp) -> String {
    format!("{time:.0}")
}

/// RFC 3339, as in a Lease.
pub fn to_the_microsecond(time: Timestamp) -> String {
    format!("{time:.6}")
}
