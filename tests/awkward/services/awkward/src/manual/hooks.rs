//! Shows that hooks are wired in, and compile against the generated messages.

use krmgen_kind::hooks::{self, Context};

use crate::pb::Manual;

pub struct Hooks;

impl hooks::Hooks for Hooks {
    type Resource = Manual;

    fn after_read(&self, _: Context<'_>, actual: &mut Manual) {
        actual.load = actual.load.max(0);
    }
}
