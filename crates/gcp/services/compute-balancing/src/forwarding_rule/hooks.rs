//! See journals/compute.md.

use krmgen_kind::hooks::{self, Context};

use crate::pb::ForwardingRule;

pub struct Hooks;

impl hooks::Hooks for Hooks {
    type Resource = ForwardingRule;

    /// An address that was given by its name reads as its IP, and cannot be edited anyway.
    fn normalize(&self, _: Context<'_>, desired: &mut ForwardingRule, actual: Option<&ForwardingRule>) {
        if let Some(actual) = actual.filter(|_| desired.i_p_address().contains("addresses/")) {
            desired.i_p_address.clone_from(&actual.i_p_address);
        }
    }
}
