//! The fields of a spec that are Config Connector's copy of the resource, and no wish of the user's.

use std::collections::BTreeSet;

use super::field_manager::COPIED_FIELDS;
use crate::catalog::LoadedKind;
use crate::k8s::Object;

/// JSON pointers into the spec.
pub struct Copies<'a>(Vec<&'a str>);

fn dotted(pointer: &str) -> String {
    pointer.trim_start_matches('/').replace('/', ".").replace("~1", "/").replace("~0", "~")
}

impl<'a> Copies<'a> {
    /// The `name_fields` say which resource is meant, whoever wrote them.
    pub fn of(kind: &LoadedKind, object: &'a Object, name_fields: &BTreeSet<&str>) -> Self {
        let noted = object.0["metadata"][COPIED_FIELDS].as_array().filter(|_| kind.definition.config_connector);
        let pointers = noted.into_iter().flatten().filter_map(serde_json::Value::as_str);
        Self(pointers.filter(|pointer| !name_fields.contains(dotted(pointer).as_str())).collect())
    }

    pub fn has(&self, pointer: impl FnOnce() -> String) -> bool {
        !self.0.is_empty() && self.0.contains(&pointer().as_str())
    }

    /// Without the leading `spec.`.
    pub fn paths(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|pointer| dotted(pointer))
    }

    pub fn warning(&self) -> Option<String> {
        let paths = self.paths().collect::<Vec<_>>().join(", spec.");
        (!paths.is_empty()).then(|| format!("Config Connector wrote these, so they are not enforced: spec.{paths}"))
    }
}
