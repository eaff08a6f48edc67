//! Times as Kubernetes writes them.

use k8s_openapi::jiff::Timestamp;

/// RFC 3339, as in conditions.
pub fn to_the_second(time: Timestamp) -> String {
    format!("{time:.0}")
}
