//! One API server for all tests. Each has a namespace with an owner in it, and a record of the reconciler's writes.

use std::fmt::Debug;
use std::sync::{Arc, Mutex};

use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::core::v1::ConfigMap;
use krmgen_component::{
    Component, ComponentBuilder, Object, ObjectType, Outcome, Pass, Reconciler, Static, Untyped, from_yaml,
};
use krmgen_testkit::Cluster;
use kube::api::{ListParams, Patch, PatchParams};
use kube::client::Body;
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::core::{NamespaceResourceScope, ObjectMeta};
use kube::{Api, Client, Config};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::OnceCell;

pub const ANNOTATION: &str = "owner.example.com/inventory";
/// The request that writes it.
pub const INVENTORY: &str = "PATCH apps/app";

pub fn named(namespace: &str, name: &str) -> ObjectMeta {
    ObjectMeta { name: Some(name.to_owned()), namespace: Some(namespace.to_owned()), ..ObjectMeta::default() }
}

pub fn config_map(namespace: &str, name: &str) -> ConfigMap {
    ConfigMap { metadata: named(namespace, name), ..ConfigMap::default() }
}

pub fn deployment(namespace: &str) -> Deployment {
    let yaml = "
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: 'app:1', ports: [{containerPort: 80}]}, {name: proxy, image: 'proxy:1'}]}";
    Deployment { metadata: named(namespace, "web"), ..from_yaml(yaml).unwrap() }
}

pub fn component() -> ComponentBuilder {
    Component::builder("Ready")
}

pub struct Stage {
    pub namespace: &'static str,
    pub cluster: &'static Cluster,
    pub reconciler: Reconciler,
    pub owner: Untyped,
    writes: Arc<Mutex<Vec<String>>>,
}

impl Stage {
    pub async fn new(namespace: &'static str) -> Self {
        static CLUSTER: OnceCell<Cluster> = OnceCell::const_new();
        let start = || async {
            let cluster = Cluster::start().await.unwrap();
            let crds = krmgen_yaml::parse(include_str!("crds.yaml")).unwrap();
            cluster.install_crds(&crds.into_iter().map(|crd| crd.value).collect::<Vec<_>>()).await.unwrap();
            cluster
        };
        let cluster = CLUSTER.get_or_init(|| Box::pin(start())).await;
        cluster.apply(&format!("{{apiVersion: v1, kind: Namespace, metadata: {{name: {namespace}}}}}")).await.unwrap();

        let writes = Arc::default();
        let reconciler = recording(cluster.client().unwrap(), namespace, &writes);
        Self { namespace, cluster, reconciler, owner: new_owner(cluster, namespace, "app").await, writes }
    }

    /// Forgets all that the operator holds in memory.
    pub fn restart(&mut self) {
        self.reconciler = recording(self.cluster.client().unwrap(), self.namespace, &self.writes);
    }

    /// Restarts with only these verbs on the owner and on config maps, and those for the status and CRDs.
    pub async fn restart_with_verbs(&mut self, owner: &[&str], children: &[&str]) {
        let name = format!("{}-{}-{}", self.namespace, owner.join("-"), children.join("-"));
        let rule =
            |group, resource, verbs: &[&str]| json!({"apiGroups": [group], "resources": [resource], "verbs": verbs});
        let rules = [
            rule("", "configmaps", children),
            rule("owner.example.com", "apps", owner),
            rule("owner.example.com", "apps/status", &["patch"]),
            rule("owner.example.com", "apps/finalizers", &["update"]),
            rule("apiextensions.k8s.io", "customresourcedefinitions", &["get"]),
        ];
        let version = "rbac.authorization.k8s.io/v1";
        let rights = json!({"apiVersion": version, "kind": "ClusterRole", "metadata": {"name": name}, "rules": rules});
        let binding = json!({
            "apiVersion": version, "kind": "ClusterRoleBinding", "metadata": {"name": name},
            "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": name},
            "subjects": [{"kind": "ServiceAccount", "name": name, "namespace": "default"}],
        });
        let account = self.cluster.account(&name, &[rights, binding]).await.unwrap();
        let kubeconfig = Kubeconfig::read_from(account.kubeconfig()).unwrap();
        let mut config = Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default()).await.unwrap();
        config.proxy_url = None;
        self.reconciler = recording(config.try_into().unwrap(), self.namespace, &self.writes);
    }

    pub async fn pass(&self) -> Pass<'_> {
        self.reconciler.pass(&self.owner).await.unwrap().unwrap()
    }

    /// Runs one pass over all of them.
    pub async fn run_all(&self, builders: impl IntoIterator<Item = ComponentBuilder>) -> Result<(), String> {
        let mut pass = self.pass().await;
        for builder in builders {
            match builder.build() {
                Ok(component) => drop(pass.run(&component).await),
                Err(mistakes) => pass.reject(mistakes),
            }
        }
        pass.finish().await.map(drop).map_err(|error| error.to_string())
    }

    /// The names of the namespace's config maps.
    pub async fn maps(&self) -> Vec<String> {
        let api = Api::<ConfigMap>::namespaced(self.cluster.client().unwrap(), self.namespace);
        api.list(&ListParams::default()).await.unwrap().into_iter().filter_map(|map| map.metadata.name).collect()
    }

    /// A component of config maps.
    pub fn with_maps(&self, condition: &str, names: &[&str]) -> ComponentBuilder {
        let maps = names.iter().map(|name| ConfigMap::wrap(config_map(self.namespace, name)));
        maps.fold(Component::builder(condition), ComponentBuilder::resource)
    }

    pub async fn set_inventory(&self, text: Option<&str>) {
        let patch = json!({"metadata": {"annotations": {ANNOTATION: text}}});
        self.handle(&self.owner).await.patch(&patch).await.unwrap();
    }

    pub async fn inventory(&self) -> Value {
        let owner = self.get(&self.owner).await.unwrap();
        serde_json::from_str(owner["metadata"]["annotations"][ANNOTATION].as_str().unwrap()).unwrap()
    }

    /// Another owner in the same namespace, for the passes from now on.
    pub async fn change_owner(&mut self, name: &str) {
        self.owner = new_owner(self.cluster, self.namespace, name).await;
    }

    /// Runs a pass, and checks that its outcome is what the owner's status says.
    pub async fn run(&self, builder: ComponentBuilder) -> Outcome {
        let mut pass = self.reconciler.pass(&self.owner).await.unwrap().unwrap();
        let outcome = pass.run(&builder.build().unwrap()).await;
        let failure = pass.finish().await.err().map(|error| error.to_string());
        assert_eq!(failure.as_ref(), (outcome.reason == krmgen_component::Reason::Error).then_some(&outcome.message));
        let condition = self.condition().await;
        assert_eq!(condition["reason"], outcome.reason.to_string());
        assert_eq!(condition["message"], outcome.message[..outcome.message.floor_char_boundary(4096)]);
        assert_eq!(condition["status"] == "True", outcome.reason.is_converged());
        outcome
    }

    /// The reason and message of a pass.
    pub async fn says(&self, builder: ComponentBuilder) -> String {
        let Outcome { reason, message, .. } = self.run(builder).await;
        format!("{reason}: {message}")
    }

    pub async fn condition(&self) -> Value {
        self.get(&self.owner).await.unwrap()["status"]["conditions"][0].take()
    }

    /// The requests other than GET since the last call, as in `PATCH configmaps/a`.
    pub fn take_writes(&self) -> Vec<String> {
        std::mem::take(&mut self.writes.lock().unwrap())
    }

    pub async fn handle(&self, object: &impl Object) -> krmgen_testkit::Object {
        self.cluster.object(&object.to_json().unwrap()).await.unwrap()
    }

    pub async fn get(&self, object: &impl Object) -> Option<Value> {
        self.handle(object).await.get().await.unwrap()
    }

    /// Creates it as someone else.
    pub async fn create(&self, object: &impl Object) {
        self.cluster.apply_value(&object.to_json().unwrap()).await.unwrap();
    }

    /// Writes the status as its controller would, having seen the latest generation.
    pub async fn observe<K>(&self, object: &K, mut status: Value)
    where
        K: Object + kube::Resource<DynamicType = (), Scope = NamespaceResourceScope> + DeserializeOwned + Debug,
    {
        status["observedGeneration"] = self.get(object).await.unwrap()["metadata"]["generation"].take();
        let (api, name) = (Api::<K>::namespaced(self.cluster.client().unwrap(), self.namespace), &object.meta().name);
        let patch = Patch::Merge(json!({"status": status}));
        api.patch_status(name.as_ref().unwrap(), &PatchParams::default(), &patch).await.unwrap();
    }

    pub async fn run_pods(&self, total: u32, available: u32) {
        let status = json!({
            "replicas": total, "updatedReplicas": total, "readyReplicas": available, "availableReplicas": available,
        });
        self.observe(&deployment(self.namespace), status).await;
    }

    /// Moves the start of the owner's condition far into the past.
    pub async fn age_condition(&self) {
        let mut condition = self.condition().await;
        condition["lastTransitionTime"] = "2020-01-01T00:00:00Z".into();
        let patch = json!({"status": {"conditions": [condition]}}).to_string();
        let mut kubectl = self.cluster.kubectl();
        kubectl.args(["patch", "apps.owner.example.com/app", "-n", self.namespace, "--subresource=status"]);
        let output = kubectl.args(["--type=merge", "-p", &patch]).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
}

fn recording(client: Client, namespace: &'static str, writes: &Arc<Mutex<Vec<String>>>) -> Reconciler {
    let writes = writes.clone();
    let recording = tower::service_fn(move |request: http::Request<Body>| {
        if request.method() != http::Method::GET {
            let path = request.uri().path();
            let target = path.split_once(&format!("/{namespace}/")).map_or(path, |(_, rest)| rest);
            writes.lock().unwrap().push(format!("{} {target}", request.method()));
        }
        let client = client.clone();
        async move { client.send(request).await }
    });
    Reconciler::new(Client::new(recording, namespace), "tests")
}

async fn new_owner(cluster: &Cluster, namespace: &str, name: &str) -> Untyped {
    let mut owner = Untyped::new(ObjectType::namespaced("owner.example.com/v1", "App", "apps"));
    owner.metadata = named(namespace, name);
    let stored = cluster.apply_value(&owner.to_json().unwrap()).await.unwrap().get().await.unwrap().unwrap();
    owner.read_like(&stored).unwrap()
}
