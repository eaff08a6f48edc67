//! The roles of a project: its controller's, and those of the people who use its kinds.

use krmgen_definition::rbac::{self, ControllerRole, Grants, READ, ServiceAccount};
use krmgen_model::Kind;
use serde_json::Value;

use crate::{Error, documents};

const WRITE: &[&str] = &["create", "update", "patch", "delete", "deletecollection"];

/// YAML documents, called after `name`. With an account, the controller's roles are bound to it.
pub fn render(name: &str, kinds: &[&Kind], account: Option<&ServiceAccount>, outputs: bool) -> Result<String, Error> {
    documents("a role", &manifests(name, kinds, &controller(kinds, outputs), account))
}

/// With `outputs`, it may also publish those of the kinds that have them.
pub(crate) fn controller(kinds: &[&Kind], outputs: bool) -> ControllerRole {
    let mut role = ControllerRole::default();
    for kind in kinds {
        if kind.config.is_standalone() {
            role.operate(&kind.definition);
        } else {
            role.manage(&kind.definition);
        }
        if outputs {
            role.publish(&kind.definition);
        }
    }
    role
}

pub(crate) fn manifests(
    name: &str,
    kinds: &[&Kind],
    controller: &ControllerRole,
    account: Option<&ServiceAccount>,
) -> Vec<Value> {
    let (mut viewer, mut editor) = (Grants::default(), Grants::default());
    for kind in kinds {
        let definition = &kind.definition;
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
