//! See journals/contentwarehouse.md.

use krmgen_kind::hooks::{self, Context};

use crate::pb;

pub struct Hooks;

impl hooks::Hooks for Hooks {
    type Resource = pb::SynonymSet;

    fn normalize(&self, context: Context<'_>, desired: &mut pb::SynonymSet, actual: Option<&pb::SynonymSet>) {
        if let Some(name) = context.name.filter(|_| desired.context.is_empty() && actual.is_none()) {
            name.id().clone_into(&mut desired.context);
        }
    }
}
