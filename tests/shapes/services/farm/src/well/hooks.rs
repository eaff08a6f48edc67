//! A well can be READY and yet have a tap that is shut.

use krmgen_kind::health::Health;
use krmgen_kind::hooks::{self, Context};

use crate::pb::Well;

pub struct Hooks;

impl hooks::Hooks for Hooks {
    type Resource = Well;

    fn health(&self, _: Context<'_>, actual: &Well, default: Option<Health>) -> Option<Health> {
        if actual.taps.iter().any(|tap| tap.port == 0) { Some(Health::Degraded) } else { default }
    }
}
