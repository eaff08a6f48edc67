//! What a controller must be allowed in a cluster. `krmgen rbac` prints this, and the tests run managers under it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde_json::{Value, json};

use crate::{Definition, PolicyRules, Reference, Shape, Source};

const RBAC: &str = "rbac.authorization.k8s.io";
const CRD_GROUP: &str = "apiextensions.k8s.io";
const CRDS: &str = "customresourcedefinitions";
const SENSITIVE: [&str; 2] = ["secrets", "configmaps"];
pub const READ: &[&str] = &["get", "list", "watch"];

/// Verbs on resources.
#[derive(Clone, Debug, Default)]
pub struct Grants(BTreeMap<(String, String), BTreeSet<&'static str>>);

impl Grants {
    pub fn allow(&mut self, group: &str, resource: &str, verbs: &[&'static str]) {
        self.0.entry((group.to_owned(), resource.to_owned())).or_default().extend(verbs);
    }

    /// One rule for all the resources of a group that have the same verbs.
    pub fn rules(&self) -> Vec<Value> {
        let mut merged: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for ((group, resource), verbs) in &self.0 {
            merged.entry((group, verbs)).or_default().push(resource);
        }
        let rule = |((group, verbs), resources)| json!({"apiGroups": [group], "resources": resources, "verbs": verbs});
        merged.into_iter().map(rule).collect()
    }
}

/// Whom roles are bound to.
#[derive(Clone, Debug)]
pub struct ServiceAccount {
    pub namespace: String,
    pub name: String,
}

/// The rights of one controller.
#[derive(Clone, Debug, Default)]
pub struct ControllerRole {
    grants: Grants,
    /// The CRDs of the kinds that krmgen's runtime reconciles.
    crds: BTreeSet<String>,
}

impl ControllerRole {
    /// Adds what krmgen's runtime calls for a kind.
    pub fn manage(&mut self, kind: &Definition) {
        self.reconcile(kind, &["patch"]);
        self.grants.allow("", "events", &["create"]);
        self.grants.allow(CRD_GROUP, CRDS, &["list", "watch"]);
        self.crds.insert(format!("{}.{}", kind.plural, kind.group));
        // A namespace's annotations give the default container, and the default policies.
        if !kind.cluster_scoped {
            self.grants.allow("", "namespaces", READ);
        }
        for resource in ["configconnectors", "configconnectorcontexts"].into_iter().filter(|_| kind.config_connector) {
            self.grants.allow(&format!("core.{}", kind.domain), resource, &["list", "watch"]);
        }
        if kind.issued.is_some() {
            self.grants.allow("", "secrets", &["get", "create", "patch"]);
        }
    }

    /// Adds what publishing a kind's outputs takes. It is apart since most installations publish none.
    pub fn publish(&mut self, kind: &Definition) {
        for target in SENSITIVE.into_iter().filter(|_| kind.outputs) {
            self.grants.allow("", target, &["get", "create", "patch", "delete"]);
        }
    }

    /// Takes the rights on Secrets and ConfigMaps out, for a role that may cover fewer namespaces.
    pub fn split_off_sensitive(&mut self) -> Grants {
        let is_sensitive = |(group, resource): &(String, String), _: &mut _| {
            group.is_empty() && SENSITIVE.contains(&resource.as_str())
        };
        Grants(self.grants.0.extract_if(.., is_sensitive).collect())
    }

    /// Adds what an operator of the user's needs for a standalone kind, whichever way it writes.
    pub fn operate(&mut self, kind: &Definition) {
        self.reconcile(kind, &["patch", "update"]);
        // A child that blocks its owner's deletion takes this.
        self.grants.allow(&kind.group, &format!("{}/finalizers", kind.plural), &["update"]);
    }

    fn reconcile(&mut self, kind: &Definition, writes: &[&'static str]) {
        let Definition { group, plural, .. } = kind;
        self.grants.allow(group, plural, &[READ, writes].concat());
        self.grants.allow(group, &format!("{plural}/status"), writes);
        let inputs = Inputs::of(kind);
        let parents = kind.referent_names.values().flat_map(|rule| rule.parents.values());
        for target in inputs.references.iter().copied().chain(parents).flat_map(|reference| &reference.targets) {
            self.grants.allow(&target.group, &target.plural, READ);
        }
        if inputs.reads_secrets {
            self.grants.allow("", "secrets", READ);
        }
    }

    /// The roles, called after `name`, and their bindings if there is an account.
    pub fn manifests(&self, name: &str, account: Option<&ServiceAccount>) -> Vec<Value> {
        let mut cluster_wide = self.grants.rules();
        let mut roles = Vec::new();
        if !self.crds.is_empty() {
            cluster_wide.push(
                json!({"apiGroups": [CRD_GROUP], "resources": [CRDS], "resourceNames": self.crds, "verbs": ["get"]}),
            );
            // Not cluster-wide, where it would reach the leases of the control plane.
            let mut leases = Grants::default();
            leases.allow("coordination.k8s.io", "leases", &["get", "create", "patch"]);
            let mut election = role("Role", &format!("{name}-leader-election"), leases.rules());
            if let Some(account) = account {
                election["metadata"]["namespace"] = account.namespace.as_str().into();
            }
            roles.push(election);
        }
        roles.insert(0, role("ClusterRole", name, cluster_wide));
        let bindings: Vec<_> = roles.iter().filter_map(|role| Some(binding(role, account?))).collect();
        [roles, bindings].concat()
    }
}

/// A `Role` or a `ClusterRole`.
pub fn role(kind: &str, name: &str, rules: Vec<Value>) -> Value {
    json!({"apiVersion": format!("{RBAC}/v1"), "kind": kind, "metadata": {"name": name}, "rules": Value::from(rules)})
}

fn binding(role: &Value, account: &ServiceAccount) -> Value {
    json!({
        "apiVersion": role["apiVersion"],
        "kind": format!("{}Binding", role["kind"].as_str().unwrap_or_default()),
        "metadata": role["metadata"],
        "roleRef": {"apiGroup": RBAC, "kind": role["kind"], "name": role["metadata"]["name"]},
        "subjects": [{"kind": "ServiceAccount", "namespace": account.namespace, "name": account.name}],
    })
}

/// What a spec can point at.
#[derive(Default)]
pub(crate) struct Inputs<'a> {
    pub references: Vec<&'a Reference>,
    reads_secrets: bool,
}

impl<'a> Inputs<'a> {
    pub fn of(kind: &'a Definition) -> Self {
        let (mut inputs, mut seen) = (Self::default(), HashSet::new());
        inputs.references.extend(kind.policy().into_iter().flat_map(PolicyRules::references));
        let mut objects = vec![kind.layout.spec];
        while let Some(id) = objects.pop() {
            let unseen = kind.layout.objects.get(id).filter(|_| seen.insert(id));
            for field in unseen.into_iter().flat_map(|object| &object.fields) {
                inputs.reads_secrets |= matches!(field.source, Source::BasicAuth { .. });
                let mut shape = &field.shape;
                while let Shape::List(inner) | Shape::Map(inner) | Shape::Wrapped(inner) | Shape::Single(inner) = shape
                {
                    shape = inner;
                }
                match shape {
                    Shape::Object(inner) | Shape::Entries(inner) => objects.push(*inner),
                    Shape::Reference(reference) | Shape::Name(reference) => inputs.references.push(reference),
                    // `valueFrom` looks in the object's own namespace.
                    Shape::Secret => inputs.reads_secrets |= !kind.cluster_scoped,
                    _ => {}
                }
            }
        }
        inputs
    }
}
