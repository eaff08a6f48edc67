//! A namespace on the shared API server, with a mock and a manager.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};

use krmgen_mock::{Api, Mock, Options};
use krmgen_testkit::{Account, Cluster, Manager, Object};
use serde_json::{Value, json};
use shapes_manager::KINDS;
use tokio::sync::OnceCell;

use super::{MANAGER, Waits, manifest};

#[derive(Default)]
pub struct Setup {
    /// By default, the API that the manager was generated from.
    pub api: Option<Api>,
    pub mock: Options,
    pub args: Vec<String>,
    pub env: Vec<(&'static str, String)>,
    /// Whether the CRDs lack their CEL rules, as another controller's may.
    pub without_rules: bool,
}

impl Setup {
    /// With resyncs one after another. Otherwise none falls within a test.
    pub fn resyncing() -> Self {
        Self::default().with_args(&["--resync", "20ms"])
    }

    pub fn with_args(mut self, args: &[&str]) -> Self {
        self.args.extend(args.iter().map(ToString::to_string));
        self
    }

    pub async fn start(self) -> Scene {
        static SCENES: AtomicU32 = AtomicU32::new(0);
        let Stage { cluster, account } =
            if self.without_rules { Stage::without_rules().await } else { Stage::shared().await };
        let namespace = format!("scene-{}", SCENES.fetch_add(1, Ordering::Relaxed));
        let metadata = json!({"name": namespace, "annotations": {"example.com/project-id": "acme"}});
        let home = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata});
        let home = cluster.apply_value(&home).await.unwrap();
        let api = self.api.unwrap_or_else(|| farm_api(KINDS[0].descriptors()));
        let cloud = Mock::start(vec![api], self.mock).await.unwrap();
        let command =
            Manager::command(MANAGER, cluster, &cloud.url()).account(account).args(["--namespace", &namespace]);
        let command = self.env.iter().fold(command.args(self.args), |command, (name, value)| command.env(name, value));
        Scene { manager: command.start().unwrap(), cloud, cluster, namespace: home }
    }
}

pub struct Scene {
    pub manager: Manager,
    pub cloud: Mock,
    pub cluster: &'static Cluster,
    pub namespace: Object,
}

impl Scene {
    pub async fn start() -> Self {
        Setup::default().start().await
    }

    /// On CRDs with no CEL rules, where it falls to the controller to block an edit.
    pub async fn without_rules() -> Self {
        Setup { without_rules: true, ..Setup::default() }.start().await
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
    let definitions = KINDS.iter().map(|kind| serde_json::from_str(kind.definition()).unwrap()).collect();
    Api { pool: krmgen_definition::descriptor_pool(descriptors).unwrap(), definitions }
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
        STAGE.get_or_init(|| Self::start_with(remove_rules)).await
    }

    pub async fn start() -> Self {
        Self::start_with(|_| {}).await
    }

    async fn start_with(edit_crd: fn(&mut Value)) -> Self {
        let kinds = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../services/farm/src")).unwrap();
        let folders = kinds.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir());
        let texts = folders.map(|folder| fs::read_to_string(folder.join("crd.generated.yaml")).unwrap());
        let texts = texts.chain([include_str!("../garage.crd.yaml").to_owned()]);
        let mut crds: Vec<_> = texts.map(|text| krmgen_yaml::parse(&text).unwrap().remove(0).value).collect();
        crds.iter_mut().for_each(edit_crd);
        let cluster = Cluster::start().await.unwrap();
        cluster.install_crds(&crds).await.unwrap();
        let account = cluster.manager_account("manager", &farm_api(KINDS[0].descriptors()).definitions).await.unwrap();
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
