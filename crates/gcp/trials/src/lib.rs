//! Some kinds of the catalog, set up from their files, so that nothing here links their code.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;
use std::sync::LazyLock;

use krmgen_definition::Definition;
use krmgen_mock::{Api, Mock, Options};
use krmgen_testkit::{Cluster, Manager, ManagerCommand, render_crds};
use serde_json::{Value, json};

pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// A kind of the catalog.
#[derive(Clone)]
pub struct Kind {
    pub definition: Definition,
    folder: PathBuf,
}

impl Kind {
    pub fn all() -> Result<Vec<Self>> {
        let mut kinds = Vec::new();
        for service in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../services"))? {
            for entry in fs::read_dir(service?.path().join("src"))? {
                let folder = entry?.path();
                if folder.is_dir() {
                    let definition = serde_json::from_slice(&fs::read(folder.join("definition.generated.json"))?)?;
                    kinds.push(Self { definition, folder });
                }
            }
        }
        kinds.sort_by(|one, other| one.definition.kind.cmp(&other.definition.kind));
        Ok(kinds)
    }

    pub fn named(name: &str) -> Result<Self> {
        Ok(Self::all()?.into_iter().find(|kind| kind.definition.kind == name).ok_or(format!("no kind {name}"))?)
    }

    pub fn crd(&self) -> Result<Value> {
        static CRDS: LazyLock<Result<BTreeMap<String, Value>>> =
            LazyLock::new(|| Ok(render_crds(&Path::new(env!("CARGO_MANIFEST_DIR")).join(".."))?));
        let crds = CRDS.as_ref().map_err(ToString::to_string)?;
        Ok(crds.get(&self.definition.kind).ok_or("the kind has no CRD; run `make generate`")?.clone())
    }

    pub fn manifest(&self, namespace: &str, name: &str, spec: &Value) -> Value {
        let Definition { group, version, kind, .. } = &self.definition;
        let metadata = json!({"namespace": namespace, "name": name});
        json!({"apiVersion": format!("{group}/{version}"), "kind": kind, "metadata": metadata, "spec": spec})
    }
}

/// An API server, and a mock of the services of some kinds.
pub struct Stage {
    pub cluster: Cluster,
    pub cloud: Mock,
}

impl Stage {
    /// With our CRDs.
    pub async fn start(kinds: &[Kind]) -> Result<Self> {
        Self::with_crds(kinds, &kinds.iter().map(Kind::crd).collect::<Result<Vec<_>>>()?).await
    }

    pub async fn with_crds(kinds: &[Kind], crds: &[Value]) -> Result<Self> {
        let cluster = Cluster::start().await?;
        cluster.install_crds(crds).await?;
        Ok(Self { cluster, cloud: mock(kinds).await? })
    }

    pub fn manager(&self) -> Result<ManagerCommand> {
        Ok(Manager::command(manager_binary()?, &self.cluster, &self.cloud.url()))
    }

    /// Runs a command of the manager's that reads the cluster and the mock.
    pub async fn command(&self, arguments: &[&str]) -> Result<Output> {
        let mut command = tokio::process::Command::new(manager_binary()?);
        command.args(arguments).args(["--endpoint", &self.cloud.url()]).env("KUBECONFIG", self.cluster.kubeconfig());
        Ok(command.output().await?)
    }

    /// The methods of the writes that the mock has had since its calls were last taken.
    pub fn writes(&self) -> Vec<String> {
        self.cloud.take_calls().iter().filter(|call| call.write).map(|call| call.short_method().to_owned()).collect()
    }

    pub async fn add_namespace(&self, name: &str) -> Result {
        self.cluster.apply_value(&json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})).await?;
        Ok(())
    }

    pub async fn kubectl(&self, arguments: &[&str]) -> Result<String> {
        let output = tokio::process::Command::from(self.cluster.kubectl()).args(arguments).output().await?;
        if !output.status.success() {
            return Err(String::from_utf8_lossy(&output.stderr).into());
        }
        Ok(String::from_utf8(output.stdout)?)
    }
}

/// A mock of the services of some kinds.
pub async fn mock(kinds: &[Kind]) -> Result<Mock> {
    let mut services: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for kind in kinds {
        services
            .entry(kind.folder.with_file_name("descriptors.generated.binpb"))
            .or_default()
            .push(kind.definition.clone());
    }
    let mut apis = Vec::new();
    for (descriptors, definitions) in services {
        apis.push(Api { pool: krmgen_definition::descriptor_pool(&fs::read(descriptors)?)?, definitions });
    }
    Ok(Mock::start(apis, Options::default()).await?)
}

/// `krmgen-gcp`, from the build that this program is of.
pub fn manager_binary() -> Result<PathBuf> {
    let program = std::env::current_exe()?;
    let mut beside = program.ancestors().skip(1).take(2).map(|folder| folder.join("krmgen-gcp"));
    Ok(beside.find(|binary| binary.exists()).ok_or("krmgen-gcp is not built; pass --workspace to cargo")?)
}

/// Null if the object has none of that type.
pub fn condition<'a>(object: &'a Value, name: &str) -> &'a Value {
    let mut conditions = object["status"]["conditions"].as_array().into_iter().flatten();
    conditions.find(|condition| condition["type"] == name).unwrap_or(&Value::Null)
}
