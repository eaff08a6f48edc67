//! Objects of any kind, as JSON.

use k8s_openapi::api::core::v1::Event;
use kube::api::{DeleteParams, DynamicObject, ListParams, Patch, PatchParams};
use kube::core::{GroupVersion, GroupVersionKind};
use kube::discovery::{self, Scope};
use kube::{Api, Client};
use serde_json::{Value, json};

use crate::Error;
use crate::error::Doing;
use crate::wait::Wait;

const FIELD_MANAGER: &str = "krmgen-testkit";

/// A handle on one object of a cluster. Each wait gives up after two minutes, and shows what it last saw.
#[derive(Clone)]
pub struct Object {
    api: Api<DynamicObject>,
    kind: String,
    name: String,
}

impl Object {
    pub(super) async fn named_by(client: &Client, manifest: &Value) -> Result<Self, Error> {
        let version = text(manifest, "/apiVersion")?.parse::<GroupVersion>();
        let version = version.map_err(|error| Error::Manifest { cause: error.to_string() })?;
        let kind = text(manifest, "/kind")?;
        let namespace = text(manifest, "/metadata/namespace").unwrap_or("default");
        let api = api(client, &version.with_kind(kind), namespace).await.doing(format!("find the kind {kind}"))?;
        Ok(Self { api, kind: kind.to_owned(), name: text(manifest, "/metadata/name")?.to_owned() })
    }

    pub(super) async fn apply(client: &Client, manifest: &Value) -> Result<Self, Error> {
        let object = Self::named_by(client, manifest).await?;
        let params = PatchParams::apply(FIELD_MANAGER).force();
        object.api.patch(&object.name, &params, &Patch::Apply(manifest)).await.doing(format!("apply {object}"))?;
        Ok(object)
    }

    /// Its `metadata.name`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// None if it does not exist.
    pub async fn get(&self) -> Result<Option<Value>, Error> {
        Ok(self.api.get_opt(&self.name).await.doing(format!("get {self}"))?.map(|object| json!(object)))
    }

    /// Sends a JSON merge patch.
    pub async fn patch(&self, patch: &Value) -> Result<(), Error> {
        let patched = self.api.patch(&self.name, &PatchParams::default(), &Patch::Merge(patch)).await;
        patched.doing(format!("patch {self}")).map(drop)
    }

    /// Asks for its deletion, and does not wait for finalizers.
    pub async fn delete(&self) -> Result<(), Error> {
        self.api.delete(&self.name, &DeleteParams::default()).await.doing(format!("delete {self}")).map(drop)
    }

    /// Waits until it exists and `holds`, and returns it. `wanted` describes that, for the error.
    pub async fn wait_for(&self, wanted: &str, holds: impl Fn(&Value) -> bool) -> Result<Value, Error> {
        let wait = Wait::new(format!("{wanted} on {self}"));
        loop {
            match self.get().await? {
                Some(object) if holds(&object) => return Ok(object),
                seen => wait.again(|| describe(seen)).await?,
            }
        }
    }

    /// Waits for a condition such as `Ready` to have a status such as `True`, and not for an earlier generation.
    pub async fn wait_for_condition(&self, condition: &str, status: &str) -> Result<Value, Error> {
        self.wait_for(&format!("{condition}={status}"), |object| {
            let mut conditions = object["status"]["conditions"].as_array().into_iter().flatten();
            conditions.any(|candidate| {
                let observed = candidate.get("observedGeneration").or(object["status"].get("observedGeneration"));
                let current = observed.is_none_or(|observed| *observed == object["metadata"]["generation"]);
                current && candidate["type"] == condition && candidate["status"] == status
            })
        })
        .await
    }

    /// Its events as `Reason: message`, in order of their names, once one of them starts with `awaited`.
    pub async fn wait_for_event(&self, awaited: &str) -> Result<Vec<String>, Error> {
        let api = Api::<Event>::namespaced(self.api.clone().into_client(), self.api.namespace().unwrap_or("default"));
        let ours = format!("involvedObject.kind={},involvedObject.name={}", self.kind, self.name);
        let line =
            |event: Event| format!("{}: {}", event.reason.unwrap_or_default(), event.message.unwrap_or_default());
        let wait = Wait::new(format!("the event {awaited:?} on {self}"));
        loop {
            let events =
                api.list(&ListParams::default().fields(&ours)).await.doing(format!("list events of {self}"))?;
            let lines: Vec<_> = events.into_iter().map(line).collect();
            if lines.iter().any(|line| line.starts_with(awaited)) {
                return Ok(lines);
            }
            wait.again(|| lines.join("\n")).await?;
        }
    }

    /// Waits until it no longer exists, which takes the release of its finalizers.
    pub async fn wait_until_gone(&self) -> Result<(), Error> {
        let wait = Wait::new(format!("{self} to be gone"));
        while let Some(object) = self.get().await? {
            wait.again(|| describe(Some(object))).await?;
        }
        Ok(())
    }
}

impl std::fmt::Display for Object {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.kind, self.name)
    }
}

pub(super) async fn install_crds(client: &Client, crds: &[Value]) -> Result<(), Error> {
    for crd in crds {
        Object::apply(client, crd).await?;
    }
    for crd in crds {
        let (group, kind) = (text(crd, "/spec/group")?, text(crd, "/spec/names/kind")?);
        for version in crd["spec"]["versions"].as_array().into_iter().flatten().filter(|v| v["served"] == true) {
            let kind = GroupVersionKind::gvk(group, text(version, "/name")?, kind);
            let wait = Wait::new(format!("{} to be served", kind.kind));
            while let Err(error) = list_one(client, &kind).await {
                wait.again(|| error.to_string()).await?;
            }
        }
    }
    Ok(())
}

async fn list_one(client: &Client, kind: &GroupVersionKind) -> kube::Result<()> {
    api(client, kind, "default").await?.list(&ListParams::default().limit(1)).await.map(drop)
}

async fn api(client: &Client, kind: &GroupVersionKind, namespace: &str) -> kube::Result<Api<DynamicObject>> {
    let (resource, capabilities) = discovery::pinned_kind(client, kind).await?;
    Ok(match capabilities.scope {
        Scope::Cluster => Api::all_with(client.clone(), &resource),
        Scope::Namespaced => Api::namespaced_with(client.clone(), namespace, &resource),
    })
}

fn text<'a>(manifest: &'a Value, pointer: &str) -> Result<&'a str, Error> {
    let missing = || Error::Manifest { cause: format!("it has no {}", pointer[1..].replace('/', ".")) };
    manifest.pointer(pointer).and_then(Value::as_str).ok_or_else(missing)
}

fn describe(object: Option<Value>) -> String {
    let Some(mut object) = object else { return "no such object".to_owned() };
    object["metadata"].as_object_mut().map(|metadata| metadata.remove("managedFields"));
    format!("{object:#}")
}
