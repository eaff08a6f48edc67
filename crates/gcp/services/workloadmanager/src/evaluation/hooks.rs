//! See journals/workloadmanager.md.

use krmgen_kind::hooks::{self, Context};

use crate::pb;

pub struct Hooks;

impl hooks::Hooks for Hooks {
    type Resource = pb::Evaluation;

    fn normalize(&self, context: Context<'_>, desired: &mut pb::Evaluation, _: Option<&pb::Evaluation>) {
        let scopes = context.spec["resourceFilter"]["scopeRefs"].as_array().into_iter().flatten();
        let references = scopes.filter_map(|scope| scope.as_object()).flat_map(|scope| scope.values());
        for name in references.filter_map(|reference| reference["external"].as_str()) {
            desired.resource_filter.get_or_insert_default().scopes.push(name.to_owned());
        }
    }
}
