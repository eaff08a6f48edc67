//! What the hooks of a cluster and of a node pool have in common.

use crate::pb::NodeConfig;

/// The short names of scopes that are not the end of their URL.
const SCOPES: [(&str, &str); 16] = [
    ("compute-ro", "compute.readonly"),
    ("compute-rw", "compute"),
    ("logging-read", "logging.read"),
    ("logging-write", "logging.write"),
    ("monitoring-read", "monitoring.read"),
    ("monitoring-write", "monitoring.write"),
    ("service-control", "servicecontrol"),
    ("service-management", "service.management.readonly"),
    ("sql", "sqlservice"),
    ("sql-admin", "sqlservice.admin"),
    ("storage-full", "devstorage.full_control"),
    ("storage-ro", "devstorage.read_only"),
    ("storage-rw", "devstorage.read_write"),
    ("trace-append", "trace.append"),
    ("trace-ro", "trace.readonly"),
    ("userinfo-email", "userinfo.email"),
];

pub fn normalize(desired: Option<&mut NodeConfig>, actual: Option<&NodeConfig>) {
    let Some(desired) = desired else { return };
    spell_scopes(&mut desired.oauth_scopes);
    // A count of zero is how a template says that there is none.
    desired.accelerators.retain(|accelerator| accelerator.accelerator_count != 0);
    if let Some(actual) = actual.filter(|actual| actual.image_type.eq_ignore_ascii_case(&desired.image_type)) {
        desired.image_type.clone_from(&actual.image_type);
    }
}

pub fn spell_scopes(scopes: &mut [String]) {
    for scope in scopes.iter_mut().filter(|scope| !scope.contains('/')) {
        let end = SCOPES.iter().find(|(short, _)| short == scope).map_or(scope.as_str(), |(_, end)| end);
        *scope = format!("https://www.googleapis.com/auth/{end}");
    }
}

/// Takes `desired` for the least version, so that an automatic upgrade is not undone. Any version satisfies a word such
/// as `latest`, which would otherwise start an upgrade with each release.
pub fn accept_newer(desired: &mut String, actual: &str) {
    let numbers = |version: &str| version.split(['.', '-']).filter_map(|it| it.parse().ok()).collect::<Vec<u64>>();
    if !desired.is_empty() && !actual.is_empty() && numbers(actual) >= numbers(desired) {
        actual.clone_into(desired);
    }
}
