//! See journals/resourcemanager.md.

use krmgen_kind::hooks::{self, Context};

use crate::pb;

pub struct Hooks;

impl hooks::Hooks for Hooks {
    type Resource = pb::TagKey;

    /// A parent project comes back by number. The namespaced name starts with its id, which links the two.
    fn after_read(&self, context: Context<'_>, actual: &mut pb::TagKey) {
        let by_id = actual.namespaced_name.split_once('/').map(|(id, _)| format!("projects/{id}"));
        if let Some(parent) =
            by_id.filter(|parent| actual.parent.starts_with("projects/") && context.spec["parent"] == *parent)
        {
            actual.parent = parent;
        }
    }
}
