//! Another vendor's kind, as its crate might declare it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use kube::core::{NamespaceResourceScope, ObjectMeta};
use serde::{Deserialize, Serialize};

use crate::stage::named;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Store {
    pub metadata: ObjectMeta,
    pub spec: Spec,
    pub status: Option<Status>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Spec {
    pub replicas: u32,
    pub volume_policy: Option<String>,
    pub metrics: BTreeMap<String, u32>,
    pub claim: Claim,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Claim {
    pub size: String,
    /// It is always written, and the CRD lacks it.
    pub status: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub observed_generation: i64,
}

impl Store {
    pub fn new(namespace: &str) -> Self {
        let spec = Spec { replicas: 3, claim: Claim { size: "1Gi".to_owned(), ..Claim::default() }, ..Spec::default() };
        Self { metadata: named(namespace, "data"), spec, status: None }
    }
}

impl kube::Resource for Store {
    type DynamicType = ();
    type Scope = NamespaceResourceScope;

    fn kind((): &()) -> Cow<'_, str> {
        "Store".into()
    }

    fn group((): &()) -> Cow<'_, str> {
        "vendor.example.com".into()
    }

    fn version((): &()) -> Cow<'_, str> {
        "v1".into()
    }

    fn plural((): &()) -> Cow<'_, str> {
        "stores".into()
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}
