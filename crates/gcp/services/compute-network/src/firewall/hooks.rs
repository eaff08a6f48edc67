//! See journals/compute.md.

use krmgen_kind::hooks::{self, Context};

use crate::pb::Firewall;

pub struct Hooks;

impl hooks::Hooks for Hooks {
    type Resource = Firewall;

    fn normalize(&self, _: Context<'_>, desired: &mut Firewall, _: Option<&Firewall>) {
        if let Some(logging) = desired.log_config.as_mut().filter(|logging| logging.metadata.is_some()) {
            logging.enable = Some(true);
        }
    }
}
