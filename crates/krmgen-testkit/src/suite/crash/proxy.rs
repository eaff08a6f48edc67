//! Stands between a manager and the real API server. It shows the manager only its own objects, and sees its writes.

use std::fs;
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use http::header::{ACCEPT, CONTENT_TYPE};
use http::request::Parts;
use http::{Method, Request, Response, StatusCode};
use http_body_util::BodyExt;
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use kube::Client;
use kube::client::Body;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use super::points::{Effect, Lag, Phase, Upset};
use super::track::{Progress, Track, Tracks};
use crate::error::Doing;
use crate::process::Folder;
use crate::{Cluster, Error};

/// Its value tells the objects of one manager from those of the others. With a `/`, it reaches no resource.
pub(super) const WAVE_LABEL: &str = "testkit.krmgen.dev/wave";
const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
const ATTEMPTS: u32 = 4;

type Reply = Result<Response<Body>, Box<dyn std::error::Error + Send + Sync>>;

pub(super) struct Rules {
    pub client: Client,
    pub tracks: Arc<Tracks>,
    pub wave: String,
    /// The CRDs that the manager may see, by name.
    pub crds: Vec<String>,
    /// The annotation of the record, if that is to be taken out of every write.
    pub stripped: Option<String>,
}

/// Dropping it closes its port and its connections.
pub(super) struct Proxy {
    pub kubeconfig: PathBuf,
    _server: JoinSet<()>,
    _folder: Folder,
}

impl Proxy {
    pub async fn start(cluster: &Cluster, rules: Rules) -> Result<Self, Error> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.doing("listen on loopback")?;
        // Other users of this machine can reach the port, so every path starts with a secret.
        let secret = Sha256::digest(fs::read(cluster.kubeconfig()).doing("read the kubeconfig")?);
        let prefix = format!("/{}", BASE64_URL_SAFE_NO_PAD.encode(secret));
        let url = format!("http://{}{prefix}", listener.local_addr().doing("find the proxy's port")?);
        let kubeconfig = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "proxy", "cluster": {"server": url}}],
            "users": [{"name": "proxy", "user": {}}],
            "contexts": [{"name": "proxy", "context": {"cluster": "proxy", "user": "proxy"}}],
            "current-context": "proxy",
        });
        let (folder, mut server) = (Folder::new()?, JoinSet::new());
        server.spawn(serve(listener, Arc::new((prefix, rules))));
        Ok(Self { kubeconfig: folder.write("kubeconfig", &kubeconfig.to_string())?, _server: server, _folder: folder })
    }
}

async fn serve(listener: TcpListener, shared: Arc<(String, Rules)>) {
    let mut connections = JoinSet::new();
    while let Ok((stream, _)) = listener.accept().await {
        stream.set_nodelay(true).ok();
        let shared = Arc::clone(&shared);
        let handler = service_fn(move |request| {
            let shared = Arc::clone(&shared);
            async move { shared.1.answer(&shared.0, request).await }
        });
        connections.spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), handler));
    }
}

impl Rules {
    async fn answer(&self, prefix: &str, request: Request<Incoming>) -> Reply {
        let (head, body) = request.into_parts();
        let Some(path) = head.uri.path().strip_prefix(prefix) else { return refusal(StatusCode::FORBIDDEN) };
        let (mut query, mut body) = (head.uri.query().unwrap_or_default().to_owned(), body.collect().await?.to_bytes());
        let has = |key: &str| query.split('&').any(|pair| pair.starts_with(key));
        let (is_list, is_watch) = (has("limit="), has("watch="));
        let crd = path.strip_prefix(CRDS).and_then(|rest| rest.strip_prefix('/'));
        if crd.is_some_and(|crd| !self.crds.iter().any(|shown| shown == crd)) {
            return refusal(StatusCode::NOT_FOUND);
        } else if head.method == Method::POST && path.ends_with("/events") {
            // No pass reads an event, and storing them would be a third of the API server's work.
            return reply(StatusCode::CREATED, body.into());
        } else if (is_list || is_watch) && path != CRDS {
            query = format!("{query}&labelSelector={WAVE_LABEL}%3D{}", self.wave);
        }

        let object = path.strip_suffix("/status").unwrap_or(path);
        let track = self.tracks.0.iter().find(|track| head.method != Method::GET && track.path == object);
        if let Some(track) = track {
            let name = if object == path { "metadata write" } else { "status write" };
            match track.before(name, Effect::ObjectWrite).await {
                Some(Upset::Conflict) => return refusal(StatusCode::CONFLICT),
                Some(Upset::Stale(Lag::OneWrite)) => {
                    let current = self.client.request(Request::get(object).body(Vec::new())?).await?;
                    track.state.send_modify(|state| state.stale = Some(current));
                }
                _ => {}
            }
            if let Some(key) = &self.stripped {
                let mut sent: Value = serde_json::from_slice(&body)?;
                sent.pointer_mut("/metadata/annotations").and_then(Value::as_object_mut).map(|all| all.remove(key));
                sent.get_mut("status").and_then(Value::as_object_mut).map(forget_create);
                body = sent.to_string().into();
            }
        }

        let response = self.forward(&head, &format!("{path}?{query}"), body).await?;
        if is_watch {
            return Ok(response);
        }
        let (status, mut body) = (response.status(), response.into_body().collect_bytes().await?.to_vec());
        if let Some(track) = track {
            track.after().await;
            // Only these can leave the object Ready, blocked or gone.
            track.state.send_if_modified(|state| object != path || state.phase == Some(Phase::Delete));
        } else if is_list && status.is_success() && self.tracks.0.iter().any(|track| stale_version(track).is_some()) {
            body = self.set_back(serde_json::from_slice(&body)?).to_string().into();
        }
        reply(status, body)
    }

    /// An overloaded etcd fails requests. The manager's answer to that would be steps that other copies never take.
    async fn forward(&self, head: &Parts, uri: &str, body: Bytes) -> Reply {
        let send = async || -> Reply {
            let mut request = Request::builder().method(&head.method).uri(uri);
            for (name, value) in head.headers.iter().filter(|(name, _)| [ACCEPT, CONTENT_TYPE].contains(name)) {
                request = request.header(name, value);
            }
            Ok(self.client.send(request.body(Body::from(body.clone()))?).await?)
        };
        for _ in 1..ATTEMPTS {
            let response = send().await?;
            if !response.status().is_server_error() {
                return Ok(response);
            }
        }
        send().await
    }

    fn set_back(&self, mut list: Value) -> Value {
        let old: Vec<_> = self.tracks.0.iter().filter_map(|track| stale_version(track)).collect();
        for item in list["items"].as_array_mut().into_iter().flatten() {
            if let Some(old) =
                old.iter().find(|old| ["/kind", "/metadata/uid"].iter().all(|at| old.pointer(at) == item.pointer(at)))
            {
                item.clone_from(old);
            }
        }
        list
    }
}

/// Status also tells of a create that has had no reply.
fn forget_create(status: &mut Map<String, Value>) {
    status.remove("syncRecord");
    if let Some(Value::Array(conditions)) = status.get_mut("conditions") {
        conditions.retain(|condition| condition["status"] == "True");
    }
}

/// The version to show, from the restart until the manager has acted on it.
fn stale_version(track: &Track) -> Option<Value> {
    let state = track.state.borrow();
    state.stale.as_ref().filter(|_| state.progress == Progress::Over && !state.resumed).cloned()
}

fn reply(status: StatusCode, body: Vec<u8>) -> Reply {
    Ok(Response::builder().status(status).header(CONTENT_TYPE, "application/json").body(body.into())?)
}

fn refusal(status: StatusCode) -> Reply {
    let reason = status.canonical_reason().unwrap_or_default().replace(' ', "");
    let body = json!({"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": status.as_u16(),
        "reason": reason, "message": "the crash explorer refuses the request"});
    reply(status, body.to_string().into())
}
