//! The manifests that run a manager. A test holds them equal to the chart's defaults.
//!
//! They have no CRD and no Namespace, so that `kubectl delete -f` takes no object of a user's along.

use std::collections::BTreeSet;

use krmgen_definition::rbac::ServiceAccount;
use krmgen_model::{Kind, Model};
use serde_json::{Value, json};

use crate::{Error, documents, rbac};

const PORT: u16 = 8080;
/// The user `nonroot` of the image.
pub const USER: u32 = 65532;
/// The longest value of a label.
const LONGEST_NAME: usize = 63;

/// Where and how the manager runs.
pub struct Installation<'a> {
    pub image: &'a str,
    pub namespace: &'a str,
    /// For Workload Identity.
    pub google_service_account: Option<&'a str>,
    /// Whether the manager may write the Secrets and ConfigMaps of outputs.
    pub outputs: bool,
    /// Further arguments of `run`.
    pub args: &'a [String],
}

/// The manager's name, as Kubernetes and Helm take it.
pub fn name(model: &Model) -> String {
    let name: String = model.config.manager_name.replace('_', "-").chars().take(LONGEST_NAME).collect();
    name.trim_end_matches('-').to_owned()
}

/// YAML documents: a service account, the roles for `kinds` with their bindings, a Deployment and its budget.
pub fn render(model: &Model, kinds: &[&Kind], installation: &Installation<'_>) -> Result<String, Error> {
    let (name, namespace) = (name(model), installation.namespace);
    let labels = json!({"app.kubernetes.io/name": name, "app.kubernetes.io/instance": name});
    let metadata = json!({"name": name, "namespace": namespace, "labels": labels});

    let mut account = json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata});
    if let Some(email) = installation.google_service_account {
        account["metadata"]["annotations"] = json!({"iam.gke.io/gcp-service-account": email});
    }
    let subject = ServiceAccount { namespace: namespace.to_owned(), name: name.clone() };
    let mut roles = rbac::manifests(&name, kinds, &rbac::controller(kinds, installation.outputs), Some(&subject));
    for role in &mut roles {
        for (key, value) in labels.as_object().into_iter().flatten() {
            role["metadata"]["labels"][key] = value.clone();
        }
    }
    // Even one replica overlaps with its successor.
    let mut args = vec!["run".to_owned(), "--leader-elect".to_owned(), format!("--lease-name={name}")];
    args.push(format!("--listen=0.0.0.0:{PORT}"));
    // It has no right to watch other kinds, whose CRDs may be in the cluster all the same.
    if kinds.len() < model.kinds.len() {
        let names: BTreeSet<_> = kinds.iter().map(|kind| kind.definition.kind.as_str()).collect();
        args.push(format!("--kinds={}", Vec::from_iter(names).join(",")));
    }
    args.extend_from_slice(installation.args);
    let deployment = json!({
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": metadata,
        "spec": {
            "replicas": 1,
            "selector": {"matchLabels": labels},
            "template": {"metadata": {"labels": labels}, "spec": pod(&name, installation.image, &args)},
        },
    });
    let budget = json!({
        "apiVersion": "policy/v1",
        "kind": "PodDisruptionBudget",
        "metadata": metadata,
        "spec": {"maxUnavailable": 1, "unhealthyPodEvictionPolicy": "AlwaysAllow", "selector": {"matchLabels": labels}},
    });
    documents("the manifests", &[vec![account], roles, vec![deployment, budget]].concat())
}

fn pod(name: &str, image: &str, args: &[String]) -> Value {
    json!({
        "serviceAccountName": name,
        "securityContext": {
            "runAsNonRoot": true, "runAsUser": USER, "runAsGroup": USER, "seccompProfile": {"type": "RuntimeDefault"},
        },
        "containers": [{
            "name": "manager",
            "image": image,
            "imagePullPolicy": "IfNotPresent",
            "args": args,
            "env": [{"name": "POD_NAMESPACE", "valueFrom": {"fieldRef": {"fieldPath": "metadata.namespace"}}}],
            "ports": [{"name": "http", "containerPort": PORT}],
            "livenessProbe": {
                "httpGet": {"path": "/healthz", "port": "http"}, "timeoutSeconds": 5, "failureThreshold": 6,
            },
            "readinessProbe": {"httpGet": {"path": "/readyz", "port": "http"}, "timeoutSeconds": 5},
            "resources": {"requests": {"cpu": "100m", "memory": "128Mi"}},
            "securityContext": {
                "allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true, "capabilities": {"drop": ["ALL"]},
            },
        }],
    })
}
