//! A namespace on the shared API server, with a mock and a manager.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};

use krmgen_definition::Definition;
use krmgen_mock::{Api, Mock, Options};
use krmgen_testkit::{Account, Cluster, Error, Manager, Object};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use shapes_manager::KINDS;
use tokio::sync::{Mutex, MutexGuard, OnceCell};

use super::{MANAGER, Output, Waits, manifest, run_manager};

#[derive(Default)]
pub struct Setup {
    /// By default, the API that the manager was generated from.
    pub api: Option<Api>,
    pub mock: Options,
    pub args: Vec<String>,
    pub env: Vec<(&'static str, String)>,
    /// Takes a second cluster, which has kube-controller-manager, and manages all its namespaces. One scene has it at a
    /// time, and must leave no object behind.
    pub alone: bool,
    /// Whether the CRDs lack their CEL rules, as another controller's may.
    pub without_rules: bool,
}

impl Setup {
    /// With resyncs one after another. Otherwise none falls within a test.
    pub fn resyncing() -> Self {
        Self::default().with_args(&["--resync", "20ms"])
    }

    /// With a short wait for a create that has had no answer.
    pub fn impatient() -> Self {
        Self::default().with_args(&["--call-timeout", "10s"])
    }

    pub fn alone() -> Self {
        Self { alone: true, ..Self::default() }
    }

    /// With the village's service in place of the farm's.
    pub fn in_village(self) -> Self {
        Self { api: Some(village_api()), ..self }
    }

    pub fn with_args(mut self, args: &[&str]) -> Self {
        self.args.extend(args.iter().map(ToString::to_string));
        self
    }

    pub async fn start(self) -> Scene {
        static SCENES: AtomicU32 = AtomicU32::new(0);
        static SECOND_CLUSTER: Mutex<()> = Mutex::const_new(());
        let turn = if self.alone { Some(SECOND_CLUSTER.lock().await) } else { None };
        let Stage { cluster, account } = match (self.alone, self.without_rules) {
            (true, _) => Stage::with_controller_manager().await,
            (_, true) => Stage::without_rules().await,
            _ => Stage::shared().await,
        };
        let namespace = format!("scene-{}", SCENES.fetch_add(1, Ordering::Relaxed));
        let scope: &[&str] = if self.alone { &[] } else { &["--namespace", &namespace] };
        let metadata = json!({"name": namespace, "annotations": {"example.com/project-id": "acme"}});
        let home = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata});
        let home = cluster.apply_value(&home).await.unwrap();
        let api = self.api.unwrap_or_else(|| farm_api(KINDS[0].descriptors()));
        let cloud = Mock::start(vec![api], self.mock).await.unwrap();
        let command = Manager::command(MANAGER, cluster, &cloud.url()).account(account).args(scope);
        // After a restart the first check falls anywhere in the period, so the usual one would fall within some tests.
        let is_resyncing = self.args.iter().any(|arg| arg == "--resync");
        let command = if is_resyncing { command } else { command.args(["--resync", "100000h"]) };
        let command = self.env.iter().fold(command.args(self.args), |command, (name, value)| command.env(name, value));
        Scene { manager: command.start().unwrap(), cloud, cluster, namespace: home, turn }
    }
}

pub struct Scene {
    pub manager: Manager,
    pub cloud: Mock,
    pub cluster: &'static Cluster,
    pub namespace: Object,
    turn: Option<MutexGuard<'static, ()>>,
}

impl Scene {
    pub async fn start() -> Self {
        Setup::default().start().await
    }

    /// On CRDs with no CEL rules, where it falls to the controller to block an edit.
    pub async fn without_rules() -> Self {
        Setup { without_rules: true, ..Setup::default() }.start().await
    }

    /// Lets the namespace's objects change and delete resources that they did not create.
    pub async fn consent(&self) {
        self.namespace.annotate("adoption-policy", Some("adopt")).await;
        self.namespace.annotate("deletion-policy", Some("delete")).await;
    }

    /// The marker label of the object with this name.
    pub fn marker(&self, name: &str) -> String {
        let digest = Sha256::digest(format!("{}/{name}", self.namespace.name()));
        format!("{:032x}", u128::from_be_bytes(digest[..16].try_into().unwrap()))
    }

    /// Applies the manifest in the scene's namespace.
    pub async fn apply_manifest(&self, mut manifest: Value) -> Object {
        manifest["metadata"]["namespace"] = self.namespace.name().into();
        self.cluster.apply_value(&manifest).await.unwrap()
    }

    pub async fn apply(&self, kind: &str, name: &str, spec: Value) -> Object {
        self.apply_manifest(manifest(kind, name, spec)).await
    }

    pub async fn apply_annotated(&self, kind: &str, name: &str, annotations: Value, spec: Value) -> Object {
        let mut manifest = manifest(kind, name, spec);
        manifest["metadata"]["annotations"] = annotations;
        self.apply_manifest(manifest).await
    }

    /// Another manager for the scene's namespace, with a mock of its own.
    pub async fn rival(&self, args: &[&str]) -> (Manager, Mock) {
        let cloud = Mock::start(vec![farm_api(KINDS[0].descriptors())], Options::default()).await.unwrap();
        let command = Manager::command(MANAGER, self.cluster, &cloud.url());
        (command.args(["--namespace", self.namespace.name()]).args(args).start().unwrap(), cloud)
    }

    /// For each manifest, the reason that `plan --live` gives for blocking it, else its action.
    pub async fn predict(&self, manifests: &[Value], args: &[&str]) -> Vec<String> {
        let verdict = |change: &Value| change.get("reason").unwrap_or(&change["action"]).as_str().unwrap().to_owned();
        self.plan(manifests, &[], args).await.iter().map(verdict).collect()
    }

    /// The changes of `plan --live`, from `base` to `manifests`.
    pub async fn plan(&self, manifests: &[Value], base: &[Value], args: &[&str]) -> Vec<Value> {
        let list = |items| json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string();
        let (url, kubeconfig) = (self.cloud.url(), self.cluster.kubeconfig().to_str().unwrap());
        let mut all = vec!["plan", "-f", "-", "-o", "json", "--live", "--endpoint", &url, "--kubeconfig", kubeconfig];
        all.extend(["-n", self.namespace.name()].iter().chain(args));
        all.extend(self.turn.is_none().then_some("--namespaced"));
        all.extend(["--base", "base.json"].iter().filter(|_| !base.is_empty()));
        run_manager(&[("-", &list(manifests)), ("base.json", &list(base))], &all).await.changes()
    }

    /// Runs a command of the manager's that needs only the cluster, in the scene's namespace.
    pub async fn command(&self, args: &[&str]) -> Output {
        let place = ["--kubeconfig", self.cluster.kubeconfig().to_str().unwrap(), "-n", self.namespace.name()];
        run_manager(&[], &[args, &place].concat()).await
    }

    /// An object that is Ready, with the calls so far forgotten.
    pub async fn given(&self, kind: &str, name: &str, spec: Value) -> Object {
        let object = self.apply(kind, name, spec).await;
        object.ready().await;
        self.cloud.take_calls();
        object
    }
}

/// The farm's kinds, served from these descriptors.
pub fn farm_api(descriptors: &[u8]) -> Api {
    Api { pool: krmgen_definition::descriptor_pool(descriptors).unwrap(), definitions: definitions("farm") }
}

pub fn village_api() -> Api {
    let hall = KINDS.iter().find(|kind| kind.names().kind == "VillageHall").unwrap();
    Api { pool: krmgen_definition::descriptor_pool(hall.descriptors()).unwrap(), definitions: definitions("village") }
}

/// Those of the kinds whose group starts so.
fn definitions(group: &str) -> Vec<Definition> {
    let kinds = KINDS.iter().filter(|kind| kind.names().group.starts_with(group));
    kinds.map(|kind| serde_json::from_str(kind.definition()).unwrap()).collect()
}

/// A mock by itself, for the commands that need no cluster.
pub async fn farm_mock(options: Options) -> Mock {
    Mock::start(vec![farm_api(KINDS[0].descriptors())], options).await.unwrap()
}

pub fn farm_crds() -> Vec<Value> {
    let services = Path::new(env!("CARGO_MANIFEST_DIR")).join("../services");
    let kinds =
        ["farm/src", "village/src"].into_iter().flat_map(|service| fs::read_dir(services.join(service)).unwrap());
    let folders = kinds.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir());
    let texts = folders.map(|folder| fs::read_to_string(folder.join("crd.generated.yaml")).unwrap());
    let texts = texts.chain([include_str!("../garage.crd.yaml").to_owned()]);
    texts.map(|text| krmgen_yaml::parse(&text).unwrap().remove(0).value).collect()
}

/// An API server with the CRDs, and an account that has the generated role and nothing else.
pub struct Stage {
    pub cluster: Cluster,
    pub account: Account,
}

impl Stage {
    pub async fn shared() -> &'static Self {
        static STAGE: OnceCell<Stage> = OnceCell::const_new();
        STAGE.get_or_init(Self::start).await
    }

    async fn without_rules() -> &'static Self {
        static STAGE: OnceCell<Stage> = OnceCell::const_new();
        STAGE.get_or_init(|| Self::start_with(Cluster::start(), remove_rules)).await
    }

    async fn with_controller_manager() -> &'static Self {
        static STAGE: OnceCell<Stage> = OnceCell::const_new();
        STAGE.get_or_init(|| Self::start_with(Cluster::start_with_controller_manager(), |_| {})).await
    }

    pub async fn start() -> Self {
        Self::start_with(Cluster::start(), |_| {}).await
    }

    async fn start_with(cluster: impl Future<Output = Result<Cluster, Error>>, edit_crd: fn(&mut Value)) -> Self {
        let mut crds = farm_crds();
        crds.iter_mut().for_each(edit_crd);
        let cluster = cluster.await.unwrap();
        cluster.install_crds(&crds).await.unwrap();
        let account = cluster.manager_account("manager", &definitions("")).await.unwrap();
        Self { cluster, account }
    }
}

fn remove_rules(schema: &mut Value) {
    match schema {
        Value::Object(members) => {
            members.remove("x-kubernetes-validations");
            members.values_mut().for_each(remove_rules);
        }
        Value::Array(items) => items.iter_mut().for_each(remove_rules),
        _ => {}
    }
}
