//! The spec has each label's values in an object, and the service as a bare list.

use krmgen_kind::hooks::{self, Context};
use prost_types::ListValue;

use crate::pb::Budget;

pub struct Hooks;

impl hooks::Hooks for Hooks {
    type Resource = Budget;

    fn normalize(&self, at: Context<'_>, desired: &mut Budget, _: Option<&Budget>) {
        for (key, label) in at.spec["budgetFilter"]["labels"].as_object().into_iter().flatten() {
            let values = label["values"].as_array().into_iter().flatten().filter_map(|it| it.as_str());
            let labels = &mut desired.budget_filter.get_or_insert_default().labels;
            let list: &mut ListValue = labels.entry(key.clone()).or_default();
            list.values.extend(values.map(|value| value.to_owned().into()));
        }
    }
}
