//! The lease that an instance of Config Connector takes on a resource, in its labels.

use k8s_openapi::jiff::Timestamp;
use prost_reflect::DynamicMessage;

use crate::catalog::LoadedKind;
use crate::plan::{Blocked, Reason, read_labels};

const HOLDER: &str = "cnrm-lease-holder-id";
/// In seconds since 1970.
const EXPIRATION: &str = "cnrm-lease-expiration";

/// Fails while the resource is leased. We take no lease, so any is another's.
pub fn check_lease(kind: &LoadedKind, resource: &DynamicMessage, now: Timestamp) -> Result<(), Blocked> {
    let Some(settings) = kind.definition.labels.as_ref().filter(|_| kind.definition.config_connector) else {
        return Ok(());
    };
    let labels = read_labels(settings, resource);
    let end = labels.get(EXPIRATION).and_then(|seconds| Timestamp::from_second(seconds.parse().ok()?).ok());
    let Some((holder, end)) = labels.get(HOLDER).zip(end.filter(|end| *end > now)) else { return Ok(()) };
    let message = format!(
        "the Config Connector instance {holder} has a lease on the resource until {end}; stop it from managing the \
         resource, and wait for that time or remove the label {HOLDER}"
    );
    Err(Blocked::because(Reason::ManagementConflict, message))
}
