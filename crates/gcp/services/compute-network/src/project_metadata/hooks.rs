//! See journals/compute.md.

use krmgen_kind::hooks::{self, Context};

use crate::pb::{Items, Project};

pub struct Hooks;

impl hooks::Hooks for Hooks {
    type Resource = Project;

    fn normalize(&self, at: Context<'_>, desired: &mut Project, _: Option<&Project>) {
        for (key, value) in at.spec["metadata"].as_object().into_iter().flatten() {
            let item = Items { key: Some(key.clone()), value: value.as_str().map(str::to_owned) };
            desired.common_instance_metadata.get_or_insert_default().items.push(item);
        }
    }
}
