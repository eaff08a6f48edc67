//! The spec fields that point elsewhere. The runtime resolves them before a mapper runs.

use std::fmt;

use crate::json_object;

/// Another resource: an object in the cluster by `name`, or a resource name in `external`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reference {
    /// The resource's name in the service. Mappers see only this, since references are resolved first.
    pub external: Option<String>,
    /// The name of the object that manages the resource.
    pub name: Option<String>,
    /// That object's namespace, if it is not the referrer's.
    pub namespace: Option<String>,
    /// That object's kind, for a field that can refer to several.
    pub kind: Option<String>,
}
json_object!(Reference { external: "external", name: "name", namespace: "namespace", kind: "kind" });

/// A sensitive input, given in place or in a Secret of the object's namespace.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct SecretValue {
    /// The secret itself. Mappers see only this, since Secrets are read first.
    pub value: Option<String>,
    /// Where to read it from, in place of `value`.
    pub value_from: Option<SecretSource>,
}
json_object!(SecretValue { value: "value", value_from: "valueFrom" });

impl fmt::Debug for SecretValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SecretValue").field("value_from", &self.value_from).finish_non_exhaustive()
    }
}

/// Where a [`SecretValue`] is kept.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SecretSource {
    /// The key of a Secret that holds it.
    pub secret_key_ref: Option<SecretKeyRef>,
}
json_object!(SecretSource { secret_key_ref: "secretKeyRef" });

/// One key of a Secret.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SecretKeyRef {
    /// The Secret's name.
    pub name: Option<String>,
    /// The key in its `data`.
    pub key: Option<String>,
}
json_object!(SecretKeyRef { name: "name", key: "key" });
