//! See journals/redis.md.

use krmgen_kind::hooks::{self, Context};

use crate::pb;

pub struct Hooks;

impl hooks::Hooks for Hooks {
    type Resource = pb::Instance;

    fn normalize(&self, _: Context<'_>, desired: &mut pb::Instance, actual: Option<&pb::Instance>) {
        if let Some(actual) = actual {
            accept_allocation(&mut desired.reserved_ip_range, &actual.reserved_ip_range);
            accept_allocation(&mut desired.secondary_ip_range, &actual.secondary_ip_range);
        }
    }
}

/// `auto`, or the name of an address range, comes back as the block that the service took from it.
fn accept_allocation(desired: &mut String, actual: &str) {
    if !desired.is_empty() && !desired.contains('/') && actual.contains('/') {
        actual.clone_into(desired);
    }
}
