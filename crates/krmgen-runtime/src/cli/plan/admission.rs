//! Whether the API server would take an object: its CRD's limits and CEL rules, and the fields that it has.

use std::collections::HashMap;
use std::sync::Arc;

use krmgen_kind::FieldError;
use kube_cel::{CompiledSchema, ErrorKind};
use serde_json::{Value, json};

use super::manifest::Manifest;
use crate::catalog::LoadedKind;
use crate::k8s::{ApiType, Cluster, ClusterError, Object, Schema, crd_type};
use crate::message::join;

pub struct Admission {
    /// None if a pattern is one that only the API server can read.
    keywords: Option<jsonschema::Validator>,
    rules: CompiledSchema,
    /// The spec's fields, if the CRD was read from the cluster.
    installed: Option<Schema>,
}

/// For each kind. One that the cluster does not serve has None.
pub type Admissions = HashMap<Arc<ApiType>, Option<Admission>>;

impl Admission {
    /// Goes by the CRD that is installed, unless the manifests bring one or it may not be read.
    pub async fn of(
        kind: &LoadedKind,
        cluster: Option<&Cluster>,
        manifests: &[Manifest],
    ) -> Result<Option<Self>, ClusterError> {
        let (api, ours) = (ApiType::of(kind.code.names()), || Self::new(&kind.definition.checks, None));
        let (crd, crd_name) = (crd_type(), api.crd_name());
        let is_brought = manifests.iter().any(|it| it.kind() == crd.kind && it.object.name() == crd_name);
        let Some(cluster) = cluster.filter(|_| !is_brought) else { return Ok(Some(ours())) };
        match cluster.schema(&api).await {
            Ok(schema) => Ok(schema.map(|schema| Self::new(&schema, Some(Schema::of(&schema, "spec"))))),
            Err(error) if error.is_denied() => Ok(cluster.serves(&api).await?.then(ours)),
            Err(error) => Err(error),
        }
    }

    fn new(schema: &Value, installed: Option<Schema>) -> Self {
        let mut schema = if schema.is_object() { schema.clone() } else { json!({}) };
        schema.get_mut("properties").and_then(Value::as_object_mut).map(|parts| parts.remove("status"));
        let rules = kube_cel::compile_schema(&schema);
        as_json_schema(&mut schema);
        Self {
            keywords: jsonschema::draft4::options().should_validate_formats(true).build(&schema).ok(),
            rules,
            installed,
        }
    }

    /// The mistakes, and a warning for each check that cannot be made here. `old` is the object in the cluster.
    pub fn check(&self, object: &Object, old: Option<&Object>) -> (Vec<FieldError>, Vec<String>) {
        let mut object = json!({"metadata": {"name": object.name()}, "spec": object.spec(), "status": object.status()});
        drop_nulls(&mut object);
        let lacking = self.installed.iter().flat_map(|fields| fields.cut(&mut object["spec"].clone(), "spec"));
        let message = "is not in the CRD that is installed, which would refuse or drop it";
        let mut mistakes: Vec<_> = lacking.map(|path| FieldError { path, message: message.into() }).collect();
        let mut warnings = Vec::from_iter(self.keywords.is_none().then(|| "the CRD's limits are not checked".into()));
        for error in self.keywords.iter().flat_map(|keywords| keywords.iter_errors(&object)) {
            // A value may be a secret.
            let message = error.masked_with("the value").to_string();
            mistakes.push(FieldError { path: dotted(error.instance_path().as_str()), message });
        }
        let broken = kube_cel::validate_compiled(&self.rules, &object, old.map(|old| &old.0)).err();
        for error in broken.into_iter().flat_map(kube_cel::ValidationErrors::into_vec) {
            if error.kind == ErrorKind::ValidationFailure {
                mistakes
                    .push(FieldError { path: error.field_path.trim_start_matches('.').into(), message: error.message });
            } else {
                warnings.push(format!("only the API server can check the rule `{}`", error.rule));
            }
        }
        (mistakes, warnings)
    }
}

/// Says in JSON Schema's words what Kubernetes has its own for.
fn as_json_schema(schema: &mut Value) {
    let Some(keywords) = schema.as_object_mut() else { return };
    if keywords.get("x-kubernetes-list-type") == Some(&json!("set")) {
        keywords.insert("uniqueItems".into(), true.into());
    }
    // The kind's layout has checked the types, with better messages.
    keywords.retain(|keyword, value| keyword != "type" || !value.is_string());
    keywords.values_mut().for_each(as_json_schema);
}

/// The API server does so before it checks anything.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(members) => {
            members.retain(|_, member| !member.is_null());
            members.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

/// `/spec/rules/0` as `spec.rules[0]`.
fn dotted(pointer: &str) -> String {
    pointer.split('/').skip(1).fold(String::new(), |path, step| match step.parse::<usize>() {
        Ok(index) => format!("{path}[{index}]"),
        Err(_) => join(&path, &step.replace("~1", "/").replace("~0", "~")),
    })
}
