//! See journals/dataproc.md.

use krmgen_kind::hooks::{self, Context};

use crate::pb;

pub struct Hooks;

impl hooks::Hooks for Hooks {
    type Resource = pb::Cluster;

    /// An autoscaling policy has a name under `locations` and one under `regions`, and the service answers with the latter.
    fn normalize(&self, _: Context<'_>, desired: &mut pb::Cluster, _: Option<&pb::Cluster>) {
        if let Some(autoscaling) = desired.config.as_mut().and_then(|config| config.autoscaling_config.as_mut()) {
            autoscaling.policy_uri = autoscaling.policy_uri.replacen("/locations/", "/regions/", 1);
        }
    }
}
