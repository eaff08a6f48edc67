//! The roles of a project: its controller's, and those of the people who use its kinds.

use krmgen_definition::rbac::{self, ControllerRole, Grants, READ, ServiceAccount};
use krmgen_model::Kind;
use serde_json::Value;

use crate::{Error, documents};

const WRITE: &[&str] = &["create", "update", "patch", "delete", "deletecollection"];

/// YAML documents, called after `name`. With an account, the controller's roles are bound to it.
pub fn render(name: &str, kinds: &[&Kind], account: Option<&ServiceAccount>) -> Result<String, Error> {
    documents("a role", &manifests(name, kinds, account))
}

pub(crate) fn manifests(name: &str, kinds: &[&Kind], account: Option<&ServiceAccount>) -> Vec<Value> {
    let (mut controller, mut viewer, mut editor) = (ControllerRole::default(), Grants::default(), Grants::default());
    for kind in kinds {
        let definition = &kind.definition;
        if kind.config.is_standalone() {
            controller.operate(definition);
        } else {
            controller.manage(definition);
        }
        viewer.allow(&definition.group, &definition.plural, READ);
        editor.allow(&definition.group, &definition.plural, &[READ, WRITE].concat());
        if kind.config.settings.crd.scale.is_some() {
            let scale = format!("{}/scale", definition.plural);
            viewer.allow(&definition.group, &scale, &["get"]);
            editor.allow(&definition.group, &scale, &["get", "patch", "update"]);
        }
    }
    let mut manifests = controller.manifests(name, account);
    manifests.push(aggregated(&format!("{name}-viewer"), &viewer, "view"));
    manifests.push(aggregated(&format!("{name}-editor"), &editor, "edit"));
    manifests
}

/// Kubernetes gathers `view` into `edit`, and `edit` into `admin`.
fn aggregated(name: &str, grants: &Grants, into: &str) -> Value {
    let mut role = rbac::role("ClusterRole", name, grants.rules());
    role["metadata"]["labels"][format!("rbac.authorization.k8s.io/aggregate-to-{into}")] = "true".into();
    role
}
