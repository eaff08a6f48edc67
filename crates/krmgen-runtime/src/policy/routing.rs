//! Whether an object is ours, or that of the controller which its kind had before.

use crate::catalog::LoadedKind;
use crate::k8s::Object;

const ANNOTATION: &str = "reconciler";
const OURS: &str = "direct";
const ALL_KINDS: &str = "all";

#[derive(Clone, Debug, clap::Args)]
pub struct Routing {
    /// Reconcile these kinds, or `all`, by default, although they name a legacy controller
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    take_over: Vec<String>,
}

impl Routing {
    /// The kinds that the flag names.
    pub fn kinds(&self) -> impl Iterator<Item = &String> {
        self.take_over.iter().filter(|kind| *kind != ALL_KINDS)
    }

    /// None if the object is ours. Any value but ours leaves it alone, so a misspelt one takes nothing over.
    pub fn legacy_controller<'a>(
        &self,
        kind: &'a LoadedKind,
        object: &Object,
        namespace: Option<&Object>,
    ) -> Option<&'a str> {
        let legacy = kind.definition.legacy_controller.as_deref()?;
        let key = kind.qualified(ANNOTATION);
        let says = |object: &Object| {
            let value = object.annotation(&key).or_else(|| object.annotation(&format!("alpha.{key}")))?;
            Some(value == OURS)
        };
        let by_flag = || self.take_over.iter().any(|name| name == ALL_KINDS || *name == kind.definition.kind);
        (!says(object).or_else(|| says(namespace?)).unwrap_or_else(by_flag)).then_some(legacy)
    }
}
