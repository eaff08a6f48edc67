//! Fits a manifest to the CRD that is installed, which may be another controller's or an older one.

use krmgen_kind::ResourceName;
use serde_json::Value;

use super::Exported;
use crate::catalog::LoadedKind;
use crate::k8s::{Schema, Snapshot};
use crate::plan::{Checked, container_of};

/// The API server would drop a field that `schema` lacks, and without its project a manifest means another resource.
pub fn fit(kind: &LoadedKind, name: &ResourceName, schema: &Value, exported: &mut Exported) {
    let Exported { object, notes, defects } = exported;
    let lacking = Schema::of(schema, "spec").cut(&mut object.0["spec"], "spec");
    let required = schema["properties"]["spec"]["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    for field in required.filter(|field| object.spec().get(field).is_none()) {
        if !defects.iter().any(|defect| defect.starts_with(&format!("spec.{field} "))) {
            defects.push(format!("spec.{field} is required by the CRD that is installed: add it"));
        }
    }
    if lacking.is_empty() {
        return;
    }
    notes.push(format!("Left out, as the CRD that is installed lacks them: {}.", lacking.join(", ")));
    let container = container_of(name.pattern()).filter(|(_, variable)| name.pattern().id_variable() != Some(variable));
    if let Some((container, id)) = container.and_then(|(container, variable)| Some((container, name.get(variable)?))) {
        object.0["metadata"]["annotations"][kind.qualified(&format!("{}-id", container.singular()))] = id.into();
    }
    let located = Checked::new(kind, object).and_then(|checked| checked.locate(&Snapshot::new()));
    if defects.is_empty() && !located.is_ok_and(|location| location.name.as_ref() == Some(name)) {
        defects.push("the CRD that is installed has no way to name this resource: install the manager's own".into());
    }
}
