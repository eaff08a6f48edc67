//! Many copies of a fixture, each with an upset of its own, under one manager that is killed once.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Instant;

use futures::future::join_all;
use http::header::CONTENT_TYPE;
use http::{Method, Request};
use krmgen_definition::{Definition, IdSource};
use krmgen_mock::{Mock, Options};
use kube::Client;
use serde_json::{Value, json};
use tokio::sync::{Semaphore, watch};

use super::Exploration;
use super::life::{Ending, Life, PATIENCE, ready};
use super::points::{Effect, Phase, Point, Step, Upset};
use super::proxy::{Proxy, Rules, WAVE_LABEL};
use super::track::{Progress, Track, Tracks};
use crate::error::Doing;
use crate::suite::Failure;
use crate::suite::fixture::Manifests;
use crate::suite::placeholders::Placeholders;
use crate::wait::INTERVAL;
use crate::{Error, Manager, ManagerCommand};

pub(super) const APPLY: &str = "application/apply-patch+yaml";

/// Few waves are on their way to the kill at once, so that it comes before a held write to an object times out.
static TURNS: Semaphore = Semaphore::const_new(4);
/// A restarted manager waits this long for a write of the last one. Those are let go at its first call.
const CALL_TIMEOUT_AFTER_CRASH: &str = "10s";
static WAVES: AtomicU32 = AtomicU32::new(0);

/// What became of one copy.
pub(super) struct Run {
    pub track: Arc<Track>,
    pub ending: Result<Ending, Failure>,
    /// Whether the service carried out a delete.
    pub deleted: bool,
}

pub(super) struct Wave<'a> {
    pub exploration: &'a Exploration<'a>,
    client: Client,
    pub mock: Mock,
    pub tracks: Arc<Tracks>,
    /// Those of the dependencies, if the copies share them.
    pub placeholders: Placeholders,
}

/// A point of None is a clean run.
pub(super) async fn run(exploration: &Exploration<'_>, points: Vec<Option<Point>>) -> Result<Vec<Run>, Failure> {
    let (cluster, turn) = (exploration.stage.cluster().await?, TURNS.acquire().await);
    let name = format!("crash wave {}", WAVES.fetch_add(1, Ordering::Relaxed));
    let (placeholders, shares) = (Placeholders::for_mock(&name), exploration.shares_dependencies());
    let (mut tracks, mut copies) = (Vec::new(), Vec::new());
    for (index, point) in points.into_iter().enumerate() {
        let own = Placeholders::for_mock(&format!("{name} copy {index}"));
        let manifests = exploration.copy(&own, if shares { &placeholders } else { &own }, &placeholders.id)?;
        let path = path_of(&exploration.definition, &manifests.create);
        tracks.push(Arc::new(Track { point, placeholders: own, path, state: watch::Sender::default() }));
        copies.push(manifests);
    }
    let tracks = Arc::new(Tracks(tracks));
    let mock = Mock::start(exploration.apis.clone(), Options::default()).await.map_err(Error::from)?;
    mock.set_gate(tracks.clone());
    let used = exploration.definitions().filter(|kind| exploration.manifests.iter().any(|it| it["kind"] == kind.kind));
    let rules = Rules {
        client: cluster.client()?,
        tracks: Arc::clone(&tracks),
        wave: placeholders.id.clone(),
        crds: used.map(|kind| format!("{}.{}", kind.plural, kind.group)).collect(),
        stripped: exploration.stripped.clone(),
    };
    let proxy = Proxy::start(cluster, rules).await?;
    // An object that is held keeps a worker, and a request or a call under way.
    let workers = (2 * copies.len() + 8).to_string();
    let command = Manager::command(&exploration.stage.binary, cluster, &mock.url())
        .args(["--resync", "0", "--take-over", "all", "--workers", &workers])
        .args(["--api-requests", &workers, "--calls-at-once", &workers])
        .args(exploration.stage.settings.transport_args())
        .env("KUBECONFIG", &proxy.kubeconfig)
        .env("RUST_LOG", "warn");
    // A call that is held must not time out, however busy the machine is.
    let mut manager = command.clone().args(["--call-timeout", "1h"]).start()?;

    let wave = Wave { exploration, client: cluster.client()?, mock, tracks, placeholders };
    if shares && let Some(first) = copies.first() {
        wave.prepare(&wave.placeholders, first).await.map_err(Failure::during("dependencies"))?;
    }
    let lives = join_all(wave.tracks.0.iter().zip(&copies).map(async |(track, manifests)| {
        let ending = async {
            if !shares {
                wave.prepare(&track.placeholders, manifests).await.map_err(Failure::during("dependencies"))?;
            }
            Life::new(&wave, track, manifests).run().await
        };
        let ending = ending.await;
        track.state.send_modify(|state| state.ended = true);
        Ok::<_, Failure>(Run { track: Arc::clone(track), ending, deleted: wave.has_deleted(track) })
    }));
    let crash = async {
        let crashed = wave.crash(&mut manager, command).await;
        drop(turn);
        crashed
    };
    let (runs, ()) = futures::try_join!(async { lives.await.into_iter().collect::<Result<Vec<_>, _>>() }, crash)?;
    manager.ensure_running()?;
    Ok(runs)
}

impl Wave<'_> {
    /// Kills and restarts the manager, once each copy that needs no crash has ended and each of the others is held.
    async fn crash(&self, manager: &mut Manager, command: ManagerCommand) -> Result<(), Failure> {
        for track in &self.tracks.0 {
            track.until(|state| state.ended || state.progress == Progress::Parked).await;
        }
        manager.ensure_running()?;
        if self.tracks.0.iter().any(|track| track.upset().is_some_and(Upset::kills)) {
            manager.kill().await?;
            let parked = self.tracks.0.iter().filter(|track| track.progress() == Progress::Parked);
            parked.for_each(|track| track.advance(Progress::Over));
            *manager = command.args(["--call-timeout", CALL_TIMEOUT_AFTER_CRASH]).start()?;
        }
        Ok(())
    }

    async fn prepare(&self, placeholders: &Placeholders, manifests: &Manifests) -> Result<(), Failure> {
        let (name, project) = (&placeholders.namespace, format!("{}/project-id", self.exploration.definition.domain));
        let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name,
            "labels": {WAVE_LABEL: self.placeholders.id}, "annotations": {project: placeholders.get("project")?}}});
        self.send(Method::PATCH, &format!("/api/v1/namespaces/{name}"), Some((APPLY, &namespace))).await?;
        for manifest in &manifests.dependencies {
            let kind = self.exploration.stage.kind_of(manifest);
            match self.exploration.definitions().find(|known| kind.is_some_and(|kind| kind.name() == known.kind)) {
                Some(definition) => self.make_ready(&path_of(definition, manifest), manifest).await?,
                None => drop(self.exploration.stage.cluster().await?.apply_value(manifest).await?),
            }
        }
        Ok(())
    }

    /// Looks ever less often, since many copies may be waiting at once.
    async fn make_ready(&self, path: &str, manifest: &Value) -> Result<(), Failure> {
        let started = Instant::now();
        let mut object = self.send(Method::PATCH, path, Some((APPLY, manifest))).await?.unwrap_or_default();
        while ready(&object)["status"] != "True" {
            if started.elapsed() > PATIENCE {
                return Err(Failure::Check(format!("{path} took over {PATIENCE:?}: {}", ready(&object))));
            }
            tokio::time::sleep(INTERVAL + started.elapsed() / 4).await;
            object = self.send(Method::GET, path, None).await?.unwrap_or_default();
        }
        Ok(())
    }

    fn has_deleted(&self, track: &Arc<Track>) -> bool {
        let delete = self.exploration.definition.methods.delete.as_ref().map(|method| &method.name);
        let calls = self.mock.calls();
        let deletes = calls.iter().filter(|call| Some(&call.method) == delete && call.message.is_none());
        let mut owners = deletes.filter_map(|call| self.tracks.of_resource(call.name.as_ref()?));
        // One method may serve for the update too.
        let is_at_delete = |step: &Step| step.phase == Phase::Delete && step.effect == Effect::CloudWrite;
        owners.any(|owner| Arc::ptr_eq(owner, track)) && track.state.borrow().steps.iter().any(is_at_delete)
    }

    /// A request of the user's, with a content type and a body. None if there is no such object.
    pub async fn send(
        &self,
        method: Method,
        path: &str,
        body: Option<(&str, &Value)>,
    ) -> Result<Option<Value>, Failure> {
        let action = format!("{method} {path}");
        let (request, body) = match body {
            Some((content, body)) => {
                let request = Request::builder().uri(format!("{path}?fieldManager=krmgen-testkit"));
                (request.header(CONTENT_TYPE, content), body.to_string().into_bytes())
            }
            None => (Request::builder().uri(path), Vec::new()),
        };
        let request = request.method(method).body(body).map_err(kube::Error::HttpError).doing(&action)?;
        match self.client.request(request).await {
            Err(kube::Error::Api(status)) if status.code == 404 => Ok(None),
            reply => Ok(Some(reply.doing(action)?)),
        }
    }
}

impl Exploration<'_> {
    /// The kind, and those of its dependencies.
    fn definitions(&self) -> impl Iterator<Item = &Definition> {
        self.apis.iter().flat_map(|api| &api.definitions)
    }

    /// Where the object has its own name, and where its resource's id.
    fn name_pointers(&self) -> [String; 2] {
        let field = self.definition.identity.id_field.as_deref().unwrap_or("resourceID");
        ["/metadata/name".to_owned(), format!("/spec/{}", field.replace('.', "/"))]
    }

    /// Whether copies that differ only in those names have different resources. The calls for a part name only its
    /// document, so each copy needs one of its own.
    fn shares_dependencies(&self) -> bool {
        let is_own = |name: &Value| name.as_str().is_some_and(|name| name.contains("${id}") && !name.contains('/'));
        self.definition.identity.id == IdSource::Client
            && self.definition.part.is_none()
            && self.name_pointers().iter().all(|pointer| self.manifests.create.pointer(pointer).is_none_or(is_own))
    }

    /// The fixture with the object's names filled in from `own`, and all else from `rest`.
    fn copy(&self, own: &Placeholders, rest: &Placeholders, wave: &str) -> Result<Manifests, Failure> {
        let mut copy = self.manifests.clone();
        for object in std::iter::once(&mut copy.create).chain(&mut copy.update) {
            for pointer in self.name_pointers() {
                object.pointer_mut(&pointer).map(|name| own.fill(name)).transpose()?;
            }
        }
        for manifest in copy.iter_mut() {
            rest.fill(manifest)?;
            let Some(metadata) = manifest.get_mut("metadata").and_then(Value::as_object_mut) else { continue };
            metadata.entry("namespace").or_insert_with(|| rest.namespace.as_str().into());
            if let Some(labels) = metadata.entry("labels").or_insert_with(|| json!({})).as_object_mut() {
                labels.insert(WAVE_LABEL.to_owned(), wave.into());
            }
        }
        Ok(copy)
    }
}

fn path_of(definition: &Definition, object: &Value) -> String {
    let text = |pointer| object.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
    let scope =
        if definition.cluster_scoped { String::new() } else { format!("/namespaces/{}", text("/metadata/namespace")) };
    format!("/apis/{}{scope}/{}/{}", text("/apiVersion"), definition.plural, text("/metadata/name"))
}
