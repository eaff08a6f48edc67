//! The calls to the API server, and the memory that spares most of them.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use kube::Client;
use kube::api::{DeleteParams, DynamicObject, GetParams, Patch, PatchParams, Preconditions};
use kube::core::{ApiResource, GroupVersionKind, Request, Resource as _};
use serde_json::{Value, json};

use super::schema::Schema;
use crate::{Cause, ObjectId, ObjectType};

const SCHEMA_LIFE: Duration = Duration::from_mins(1);
/// Nothing tells of an owner's end, so an apply is forgotten once no pass has asked for it in one or two of these.
const APPLY_LIFE: Duration = Duration::from_hours(1);

pub struct Cluster {
    client: Client,
    pub field_manager: String,
    schemas: Mutex<HashMap<ObjectType, KnownSchema>>,
    applies: Mutex<Applies>,
}

struct KnownSchema {
    read: Instant,
    schema: Option<Arc<Schema>>,
}

/// For each object, a digest of the manifest last applied and of the version that came back.
struct Applies {
    recent: HashMap<ObjectId, u64>,
    older: HashMap<ObjectId, u64>,
    turned: Instant,
}

impl Applies {
    fn last(&self, id: &ObjectId) -> Option<u64> {
        self.recent.get(id).or_else(|| self.older.get(id)).copied()
    }

    fn remember(&mut self, id: &ObjectId, digest: u64) {
        if self.turned.elapsed() > APPLY_LIFE {
            (self.older, self.turned) = (std::mem::take(&mut self.recent), Instant::now());
        }
        self.recent.insert(id.clone(), digest);
    }
}

impl Cluster {
    pub fn new(client: Client, field_manager: &str) -> Self {
        let applies = Mutex::new(Applies { recent: HashMap::new(), older: HashMap::new(), turned: Instant::now() });
        Self { client, field_manager: field_manager.to_owned(), schemas: Mutex::default(), applies }
    }

    pub async fn get(&self, id: &ObjectId) -> Result<Option<Value>, Cause> {
        self.read(id).await.map_err(Cause::Get)
    }

    /// Trims and applies `manifest`, and returns the object. If that is what the last apply sent, and `current` is what
    /// it returned, the reply could only be `current` again, and nothing is sent.
    pub async fn apply(&self, id: &ObjectId, mut manifest: Value, current: Option<Value>) -> Result<Value, Cause> {
        self.trim(&id.object_type, &mut manifest).await?;
        let last = lock(&self.applies).last(id);
        let object = if let Some(current) = current.filter(|current| last == Some(digest(&manifest, current))) {
            current
        } else {
            let params = PatchParams::apply(&self.field_manager).force();
            let reply = self.send(requests(id).patch(&id.name, &params, &Patch::Apply(&manifest))).await;
            reply.inspect_err(|_| self.forget_schema(&id.object_type)).map_err(Cause::Apply)?
        };
        lock(&self.applies).remember(id, digest(&manifest, &object));
        Ok(object)
    }

    /// Deletes this very version of the object. One that has changed or gone since is left to the next pass.
    pub async fn delete(&self, id: &ObjectId, object: &Value) -> Result<(), Cause> {
        let [uid, resource_version] =
            ["uid", "resourceVersion"].map(|name| object["metadata"][name].as_str().map(str::to_owned));
        let params = DeleteParams::background().preconditions(Preconditions { resource_version, uid });
        match self.send(requests(id).delete(&id.name, &params)).await {
            Err(error) if !has_code(&error, 404) && !has_code(&error, 409) => Err(Cause::Delete(error)),
            _ => Ok(()),
        }
    }

    /// Merges `status` into this very version of the object. False if it has changed since.
    pub async fn patch_status(&self, id: &ObjectId, object: &Value, status: Value) -> Result<bool, Cause> {
        let patch = json!({"metadata": {"resourceVersion": object["metadata"]["resourceVersion"]}, "status": status});
        let params = PatchParams { field_manager: Some(self.field_manager.clone()), ..PatchParams::default() };
        match self.send(requests(id).patch_subresource("status", &id.name, &params, &Patch::Merge(patch))).await {
            Ok(_) => Ok(true),
            Err(error) if has_code(&error, 409) => Ok(false),
            Err(error) => Err(Cause::WriteStatus(error)),
        }
    }

    /// Sets an annotation on this very version of the object, and returns the object. None if it has changed since.
    pub async fn annotate(
        &self,
        id: &ObjectId,
        version: &Value,
        name: &str,
        text: &str,
    ) -> kube::Result<Option<Value>> {
        let patch = json!({"metadata": {"resourceVersion": version, "annotations": {name: text}}});
        let params = PatchParams { field_manager: Some(self.field_manager.clone()), ..PatchParams::default() };
        match self.send(requests(id).patch(&id.name, &params, &Patch::Merge(patch))).await {
            Err(error) if has_code(&error, 409) => Ok(None),
            reply => reply.map(Some),
        }
    }

    /// `id` at a version that its CRD still serves. At another, the object would seem to be gone.
    pub async fn at_served_version(&self, id: &ObjectId) -> Result<ObjectId, Cause> {
        let crd = self.crd(&id.object_type).await?.unwrap_or_default();
        let versions = crd["spec"]["versions"].as_array().into_iter().flatten();
        let served: Vec<_> = versions.filter(|it| it["served"] == true).filter_map(|it| it["name"].as_str()).collect();
        let mut id = id.clone();
        if let Some(version) = served.first().filter(|_| !served.contains(&id.object_type.version())) {
            id.object_type.api_version = format!("{}/{version}", id.object_type.group());
        }
        Ok(id)
    }

    /// Trims by the kind's CRD, if it has one. The remedy for a failure may be a newer CRD, so that is read again.
    pub async fn trim(&self, object_type: &ObjectType, object: &mut Value) -> Result<(), Cause> {
        let Some(schema) = self.schema(object_type).await? else { return Ok(()) };
        schema.trim(object).inspect_err(|_| self.forget_schema(object_type))
    }

    /// None for a kind that has no CRD.
    pub async fn schema(&self, object_type: &ObjectType) -> Result<Option<Arc<Schema>>, Cause> {
        if let Some(known) = lock(&self.schemas).get(object_type).filter(|known| known.read.elapsed() < SCHEMA_LIFE) {
            return Ok(known.schema.clone());
        }
        let crd = self.crd(object_type).await?;
        let schema = crd.and_then(|crd| Schema::of(&crd, object_type.version())).map(Arc::new);
        lock(&self.schemas).insert(object_type.clone(), KnownSchema { read: Instant::now(), schema: schema.clone() });
        Ok(schema)
    }

    async fn crd(&self, object_type: &ObjectType) -> Result<Option<Value>, Cause> {
        // The group of a CRD has a dot.
        if !object_type.group().contains('.') {
            return Ok(None);
        }
        let crds = ObjectType::cluster_scoped(
            "apiextensions.k8s.io/v1",
            "CustomResourceDefinition",
            "customresourcedefinitions",
        );
        let name = format!("{}.{}", object_type.plural, object_type.group());
        self.read(&ObjectId { object_type: crds, namespace: None, name }).await.map_err(Cause::GetCrd)
    }

    fn forget_schema(&self, object_type: &ObjectType) {
        lock(&self.schemas).remove(object_type);
    }

    async fn read(&self, id: &ObjectId) -> kube::Result<Option<Value>> {
        match self.send(requests(id).get(&id.name, &GetParams::default())).await {
            Err(error) if has_code(&error, 404) => Ok(None),
            reply => reply.map(Some),
        }
    }

    async fn send(&self, request: Result<http::Request<Vec<u8>>, kube::core::request::Error>) -> kube::Result<Value> {
        self.client.request(request.map_err(kube::Error::BuildRequest)?).await
    }
}

fn requests(id: &ObjectId) -> Request {
    let it = &id.object_type;
    let api = ApiResource::from_gvk_with_plural(&GroupVersionKind::gvk(it.group(), it.version(), &it.kind), &it.plural);
    Request::new(DynamicObject::url_path(&api, id.namespace.as_deref()))
}

fn has_code(error: &kube::Error, code: u16) -> bool {
    matches!(error, kube::Error::Api(status) if status.code == code)
}

fn digest(manifest: &Value, object: &Value) -> u64 {
    let mut hasher = DefaultHasher::new();
    (manifest, &object["metadata"]["uid"], &object["metadata"]["resourceVersion"]).hash(&mut hasher);
    hasher.finish()
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
