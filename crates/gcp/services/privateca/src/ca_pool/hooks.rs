//! See journals/privateca.md.

use krmgen_kind::hooks::{self, Context};

use crate::pb;

pub struct Hooks;

impl hooks::Hooks for Hooks {
    type Resource = pb::CaPool;

    /// Config Connector's manifests ask for a path length of 0 with a flag.
    fn normalize(&self, context: Context<'_>, desired: &mut pb::CaPool, _: Option<&pb::CaPool>) {
        if context.spec["issuancePolicy"]["baselineValues"]["caOptions"]["zeroMaxIssuerPathLength"] == true {
            let baseline = desired.issuance_policy.get_or_insert_default().baseline_values.get_or_insert_default();
            baseline.ca_options.get_or_insert_default().max_issuer_path_length = Some(0);
        }
    }
}
