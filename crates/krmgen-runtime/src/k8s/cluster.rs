//! The API server, for objects of any kind as JSON.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures::AsyncBufRead;
use hyper_util::client::proxy::matcher::Matcher;
use kube::api::{
    ApiResource, DeleteParams, DynamicObject, GetParams, ListParams, Patch, PatchParams, PostParams, Preconditions,
    WatchParams,
};
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::core::Request;
use kube::{Client, Config, Resource};
use serde::Serialize;
use serde_json::Value;
use tokio::sync::Semaphore;

use super::error::ClusterError;
use super::key::{ApiType, ObjectKey};
use super::object::Object;
use super::parse::parse;
use crate::config_connector::{COPIED_FIELDS, copied_fields};
use crate::fence::LeaderFence;

const REQUEST_TIMEOUT: Duration = Duration::from_mins(1);
const PAGE_SIZE: u32 = 500;
pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// Which cluster to use.
#[derive(Clone, Debug, clap::Args)]
pub struct ClusterArgs {
    /// The kubeconfig file [default: $KUBECONFIG, ~/.kube/config, else the Pod's service account]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The context in the kubeconfig
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
}

impl ClusterArgs {
    pub fn is_given(&self) -> bool {
        self.kubeconfig.is_some() || self.context.is_some()
    }
}

pub fn crd_type() -> Arc<ApiType> {
    ApiType::new("apiextensions.k8s.io", "v1", "CustomResourceDefinition", "customresourcedefinitions")
}

/// Drops the metadata that is large, and keeps of it only what a pass reads.
pub fn slim(mut object: Object) -> Object {
    let copied = object.0["metadata"].get("managedFields").map(|managers| {
        let last: Value =
            object.annotation(LAST_APPLIED).and_then(|it| serde_json::from_str(it).ok()).unwrap_or_default();
        copied_fields(managers, object.spec(), &last["spec"])
    });
    if let Some(metadata) = object.0.get_mut("metadata").and_then(Value::as_object_mut) {
        metadata.remove("managedFields");
        metadata.extend(copied.filter(|it| !it.is_empty()).map(|it| (COPIED_FIELDS.to_owned(), it.into())));
        metadata.get_mut("annotations").and_then(Value::as_object_mut).map(|all| all.remove(LAST_APPLIED));
    }
    object
}

/// The objects that a watch follows.
#[derive(Clone, Copy)]
pub struct Collection<'a> {
    pub api: &'a ApiType,
    namespace: Option<&'a str>,
    metadata_only: bool,
}

impl<'a> Collection<'a> {
    /// In one namespace, or in all.
    pub fn whole(api: &'a ApiType, namespace: Option<&'a str>) -> Self {
        Self { api, namespace, metadata_only: false }
    }

    pub fn metadata(api: &'a ApiType) -> Self {
        Self { api, namespace: None, metadata_only: true }
    }

    pub fn within(self, namespace: Option<&'a str>) -> Self {
        Self { namespace, ..self }
    }
}

#[derive(Clone)]
pub struct Cluster {
    client: Client,
    field_manager: &'static str,
    fence: LeaderFence,
    /// One for each request that is under way. The client obeys a 429 within the request, so that slows all down.
    requests: Arc<Semaphore>,
}

impl Cluster {
    pub async fn connect(args: &ClusterArgs, field_manager: &'static str) -> Result<Self, ClusterError> {
        // Further lines would quote the kubeconfig, which holds keys.
        let first_line = |text: String| text.lines().next().unwrap_or_default().to_owned();
        let unusable = |error: &dyn std::error::Error| ClusterError::Config(first_line(error.to_string()));
        let options = KubeConfigOptions { context: args.context.clone(), ..KubeConfigOptions::default() };
        let config = match (&args.kubeconfig, &args.context) {
            (Some(path), _) => {
                let file = Kubeconfig::read_from(path).map_err(|error| unusable(&error))?;
                Config::from_custom_kubeconfig(file, &options).await.map_err(|error| unusable(&error))?
            }
            (None, Some(_)) => Config::from_kubeconfig(&options).await.map_err(|error| unusable(&error))?,
            (None, None) => with_pod_proxy(Config::infer().await.map_err(|error| unusable(&error))?),
        };
        Self::new(config, field_manager).map_err(|error| unusable(&error))
    }

    fn new(config: Config, field_manager: &'static str) -> kube::Result<Self> {
        let requests = Arc::new(Semaphore::new(Semaphore::MAX_PERMITS));
        Ok(Self { client: config.try_into()?, field_manager, fence: LeaderFence::default(), requests })
    }

    /// Has at most so many `requests` under way, and writes only while `fence` holds.
    pub fn limited(self, requests: u32, fence: LeaderFence) -> Self {
        Self { fence, requests: Arc::new(Semaphore::new(requests as usize)), ..self }
    }

    pub fn default_namespace(&self) -> &str {
        self.client.default_namespace()
    }

    /// One page of a list, as JSON.
    pub async fn page(&self, of: Collection<'_>, token: Option<&str>) -> Result<String, ClusterError> {
        let params = ListParams { limit: Some(PAGE_SIZE), continue_token: token.map(Into::into), ..Default::default() };
        let all = collection(of.api, of.namespace);
        let request = if of.metadata_only { all.list_metadata(&params) } else { all.list(&params) };
        let action = || format!("list {} in the cluster", of.api.plural);
        self.exchange(request, action, |request| self.client.request_text(request)).await
    }

    /// A line of JSON for each change after `version`, for so many seconds.
    pub async fn changes(
        &self,
        of: Collection<'_>,
        version: &str,
        seconds: u32,
    ) -> Result<impl AsyncBufRead + use<>, ClusterError> {
        let (all, params) = (collection(of.api, of.namespace), WatchParams::default().timeout(seconds));
        let request = if of.metadata_only { all.watch_metadata(&params, version) } else { all.watch(&params, version) };
        let action = || format!("watch {} in the cluster", of.api.plural);
        self.exchange(request, action, |request| self.client.request_stream(request)).await
    }

    /// Fails unless objects of this type can be listed.
    pub async fn probe(&self, api: &ApiType) -> Result<(), ClusterError> {
        let request = collection(api, None).list_metadata(&ListParams::default().limit(1));
        self.send(request, || format!("list {} in the cluster", api.plural)).await.map(drop)
    }

    /// Whether the type's CRD is installed. Any user may ask.
    pub async fn serves(&self, api: &ApiType) -> Result<bool, ClusterError> {
        Ok(self.kinds_of(&api.group, &api.version).await?.iter().any(|served| served.plural == api.plural))
    }

    /// The kinds of all the groups that are wanted, each in its preferred version.
    pub async fn kinds(&self, wanted: impl Fn(&str) -> bool) -> Result<Vec<Arc<ApiType>>, ClusterError> {
        let (all, mut kinds) = (self.discover("/apis").await?, Vec::<Arc<ApiType>>::new());
        for group in all["groups"].as_array().into_iter().flatten() {
            let Some(name) = group["name"].as_str().filter(|name| wanted(name)) else { continue };
            for version in group["versions"].as_array().into_iter().flatten().filter_map(|it| it["version"].as_str()) {
                let mut served = self.kinds_of(name, version).await?;
                served.retain(|new| kinds.iter().all(|known| known.crd_name() != new.crd_name()));
                kinds.extend(served);
            }
        }
        Ok(kinds)
    }

    async fn kinds_of(&self, group: &str, version: &str) -> Result<Vec<Arc<ApiType>>, ClusterError> {
        let listed = self.discover(&format!("/apis/{group}/{version}")).await?;
        let api = |resource: &Value| {
            let plural = resource["name"].as_str().filter(|name| !name.contains('/'))?;
            Some(ApiType::new(group, version, resource["kind"].as_str()?, plural))
        };
        Ok(listed["resources"].as_array().into_iter().flatten().filter_map(api).collect())
    }

    /// Null if nothing is served there.
    async fn discover(&self, path: &str) -> Result<Value, ClusterError> {
        let request = http::Request::get(path).body(Vec::new()).map_err(kube::core::request::Error::BuildRequest);
        let reply = found(self.send(request, || "read the cluster's kinds".to_owned()).await)?;
        Ok(reply.map(|reply| reply.0).unwrap_or_default())
    }

    /// The schema of the type's objects. None if its CRD is not installed, or does not serve that version.
    pub async fn schema(&self, api: &ApiType) -> Result<Option<Value>, ClusterError> {
        let Some(mut crd) = self.get(&ObjectKey::new(&crd_type(), None, &api.crd_name())).await? else {
            return Ok(None);
        };
        let mut versions = crd.0["spec"]["versions"].as_array_mut().into_iter().flatten();
        let served = versions.find(|version| version["name"] == api.version && version["served"] == true);
        Ok(served.map(|version| version["schema"]["openAPIV3Schema"].take()))
    }

    /// The objects of a type in one namespace, or in all. There are none if its CRD is not installed.
    pub async fn list(&self, api: &ApiType, namespace: Option<&str>) -> Result<Vec<Object>, ClusterError> {
        let (mut objects, mut params) = (Vec::new(), ListParams::default().limit(PAGE_SIZE));
        let action = || format!("list {} in the cluster", api.plural);
        while let Some(mut page) = found(self.send(collection(api, namespace).list(&params), action).await)? {
            let items = page.0["items"].as_array_mut().map(std::mem::take);
            objects.extend(items.into_iter().flatten().map(Object).map(slim));
            let Some(token) = page.text("metadata.continue") else { break };
            params = params.continue_token(token);
        }
        Ok(objects)
    }

    /// Reads past all caches. None if the object, or its kind, does not exist.
    pub async fn get(&self, key: &ObjectKey) -> Result<Option<Object>, ClusterError> {
        found(self.send(request(key).get(&key.name, &GetParams::default()), || format!("read {key}")).await)
    }

    pub async fn get_metadata(&self, key: &ObjectKey) -> Result<Option<Object>, ClusterError> {
        found(self.send(request(key).get_metadata(&key.name, &GetParams::default()), || format!("read {key}")).await)
    }

    pub async fn merge(&self, key: &ObjectKey, patch: &Value) -> Result<Object, ClusterError> {
        let params = PatchParams { field_manager: Some(self.field_manager.to_owned()), ..PatchParams::default() };
        self.send(request(key).patch(&key.name, &params, &Patch::Merge(patch)), || format!("patch {key}")).await
    }

    pub async fn apply(&self, key: &ObjectKey, object: &Value) -> Result<(), ClusterError> {
        let params = PatchParams::apply(self.field_manager).force();
        self.send(request(key).patch(&key.name, &params, &Patch::Apply(object)), || format!("apply {key}"))
            .await
            .map(drop)
    }

    pub async fn apply_status(&self, key: &ObjectKey, object: &Value) -> Result<Object, ClusterError> {
        let params = PatchParams::apply(self.field_manager).force();
        let request = request(key).patch_subresource("status", &key.name, &params, &Patch::Apply(object));
        self.send(request, || format!("write the status of {key}")).await
    }

    pub async fn create(&self, key: &ObjectKey, object: &(impl Serialize + Sync)) -> Result<(), ClusterError> {
        self.post(key, object, &PostParams::default()).await
    }

    /// Fails as the create would, and stores nothing.
    pub async fn rehearse_create(&self, key: &ObjectKey, object: &Value) -> Result<(), ClusterError> {
        self.post(key, object, &PostParams { dry_run: true, ..PostParams::default() }).await
    }

    async fn post(
        &self,
        key: &ObjectKey,
        object: &(impl Serialize + Sync),
        params: &PostParams,
    ) -> Result<(), ClusterError> {
        let body = serde_json::to_vec(object).map_err(kube::core::request::Error::SerializeBody);
        let request = body.and_then(|body| request(key).create(params, body));
        self.exchange(request, || format!("create {key}"), |request| self.client.request_text(request)).await.map(drop)
    }

    /// Deletes an object, provided that it is still the one with this UID.
    pub async fn delete(&self, key: &ObjectKey, uid: &str) -> Result<(), ClusterError> {
        let preconditions = Some(Preconditions { uid: Some(uid.to_owned()), resource_version: None });
        let request = request(key).delete(&key.name, &DeleteParams { preconditions, ..DeleteParams::default() });
        found(self.send(request, || format!("delete {key}")).await).map(drop)
    }

    async fn send(
        &self,
        request: Result<http::Request<Vec<u8>>, kube::core::request::Error>,
        action: impl Fn() -> String,
    ) -> Result<Object, ClusterError> {
        let text = self.exchange(request, &action, |request| self.client.request_text(request)).await?;
        // Parsed here because the client logs a reply that it cannot parse, and this one may be a Secret.
        let unreadable =
            |error| ClusterError::Request { action: action(), cause: kube::Error::SerdeError(error).into() };
        parse(&text).map_err(unreadable)
    }

    async fn exchange<T, F: Future<Output = kube::Result<T>>>(
        &self,
        request: Result<http::Request<Vec<u8>>, kube::core::request::Error>,
        action: impl Fn() -> String,
        send: impl FnOnce(http::Request<Vec<u8>>) -> F,
    ) -> Result<T, ClusterError> {
        let failed = |cause| ClusterError::Request { action: action(), cause: Box::new(cause) };
        let request = request.map_err(|error| failed(kube::Error::BuildRequest(error)))?;
        let _under_way = self.requests.acquire().await;
        if request.method() != http::Method::GET && !self.fence.holds() {
            return Err(ClusterError::Deposed { action: action() });
        }
        // Boxed, or every pass that waits for a service would keep room for it.
        let reply = tokio::time::timeout(REQUEST_TIMEOUT, Box::pin(send(request))).await;
        reply.map_err(|_| ClusterError::Timeout { action: action() })?.map_err(failed)
    }
}

/// kube reads `HTTPS_PROXY` along with a kubeconfig, and not with a Pod's service account.
fn with_pod_proxy(mut config: Config) -> Config {
    let is_the_pods = std::env::var("KUBERNETES_SERVICE_HOST")
        .is_ok_and(|host| config.cluster_url.host().is_some_and(|ours| ours.trim_matches(['[', ']']) == host));
    if is_the_pods && config.proxy_url.is_none() && Matcher::from_env().intercept(&config.cluster_url).is_some() {
        // The matcher's own URL has lost the user and the password.
        config.proxy_url =
            ["HTTPS_PROXY", "https_proxy"].iter().find_map(|name| std::env::var(name).ok()?.parse().ok());
    }
    config
}

fn found(result: Result<Object, ClusterError>) -> Result<Option<Object>, ClusterError> {
    match result {
        Err(error) if error.code() == Some(404) => Ok(None),
        other => other.map(Some),
    }
}

fn api_resource(api: &ApiType) -> ApiResource {
    let ApiType { group, version, kind, plural } = api.clone();
    ApiResource { group, version, api_version: api.api_version(), kind, plural }
}

fn collection(api: &ApiType, namespace: Option<&str>) -> Request {
    Request::new(DynamicObject::url_path(&api_resource(api), namespace))
}

fn request(key: &ObjectKey) -> Request {
    collection(&key.api, key.namespace.as_deref())
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;
    use std::sync::Mutex;
    use std::time::Instant;

    use futures::future::try_join_all;
    use hyper::server::conn::http1;
    use hyper::service::service_fn;
    use hyper_util::rt::TokioIo;
    use tokio::net::TcpListener;

    use super::*;

    #[tokio::test]
    async fn a_429_is_waited_out_and_holds_back_the_requests_behind_it() {
        let (listener, arrivals) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), Arc::new(Mutex::new(Vec::new())));
        let config = Config::new(format!("http://{}", listener.local_addr().unwrap()).parse().unwrap());
        let seen = Arc::clone(&arrivals);
        let answer = service_fn(move |_| {
            let mut seen = seen.lock().unwrap();
            seen.push(Instant::now());
            let reply = http::Response::builder().status(if seen.len() == 1 { 429 } else { 200 });
            std::future::ready(Ok::<_, Infallible>(reply.header("retry-after", "1").body("{}".to_owned()).unwrap()))
        });
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), answer.clone()));
            }
        });
        let cluster = Cluster::new(config, "test").unwrap().limited(1, LeaderFence::default());
        let key = ObjectKey::namespace("any");
        try_join_all([cluster.get(&key), cluster.get(&key), cluster.get(&key)]).await.unwrap();
        let arrivals = arrivals.lock().unwrap();
        assert!(arrivals.len() == 4 && arrivals[1] - arrivals[0] >= Duration::from_secs(1));
    }
}
