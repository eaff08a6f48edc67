//! See journals/artifactregistry.md.

use krmgen_kind::hooks::{self, Context};

use crate::pb;

pub struct Hooks;

impl hooks::Hooks for Hooks {
    type Resource = pb::Repository;

    fn normalize(&self, _: Context<'_>, desired: &mut pb::Repository, _: Option<&pb::Repository>) {
        for (id, policy) in &mut desired.cleanup_policies {
            policy.id.clone_from(id);
        }
    }
}
