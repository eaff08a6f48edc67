//! A backend's life, on a real API server with its garbage collector, the cloud kinds' manager, and the mock.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use app_backend::CLOUD_KINDS;
use app_backend::api::app_backend::AppBackend;
use futures::{StreamExt, TryStreamExt};
use krmgen_mock::{Mock, Options};
use krmgen_testkit::{Cluster, Manager, Object};
use kube::Api;
use kube::api::{DynamicObject, Patch, PatchParams, WatchEvent, WatchParams};
use kube::core::{ApiResource, GroupVersion};
use serde_json::{Value, json};

use crate::{documents, sample};

static CATALOG: LazyLock<BTreeMap<String, Value>> = LazyLock::new(|| {
    krmgen_testkit::render_crds(concat!(env!("CARGO_MANIFEST_DIR"), "/../../crates/gcp").as_ref()).unwrap()
});
const CHILDREN: [(&str, &str); 5] = [
    ("pubsub.cnrm.cloud.google.com/v1beta1", "PubSubTopic"),
    ("pubsub.cnrm.cloud.google.com/v1beta1", "PubSubSubscription"),
    ("redis.cnrm.cloud.google.com/v1beta1", "RedisInstance"),
    ("v1", "ConfigMap"),
    ("apps/v1", "Deployment"),
];
const NAMESPACE: &str = "shop-project";
const NAME: &str = "orders";
const INSTANCE: &str = "projects/shop-project/locations/us-central1/instances/orders";

struct Stage {
    _managers: [Manager; 2],
    mock: Mock,
    cluster: Cluster,
}

impl Stage {
    async fn start() -> Self {
        let cluster = Cluster::start_with_controller_manager().await.unwrap();
        let children = CLOUD_KINDS.iter().map(|kind| CATALOG[kind.names().kind].clone());
        cluster.install_crds(&children.chain(documents(AppBackend::CRD)).collect::<Vec<_>>()).await.unwrap();
        let api = |kinds: &[&dyn krmgen_kind::Kind]| krmgen_mock::Api {
            pool: krmgen_definition::descriptor_pool(kinds[0].descriptors()).unwrap(),
            definitions: kinds.iter().map(|kind| serde_json::from_str(kind.definition()).unwrap()).collect(),
        };
        let mock = Mock::start(vec![api(&CLOUD_KINDS[..2]), api(&CLOUD_KINDS[2..])], Options::default()).await.unwrap();
        let cloud = Manager::start(env!("CARGO_BIN_EXE_app-backend-cloud"), &cluster, &mock.url()).unwrap();
        let account = cluster.account("app-backend", &documents(include_str!("../../config/role.yaml"))).await.unwrap();
        // The operator reads no arguments.
        let operator = Manager::command(env!("CARGO_BIN_EXE_app-backend"), &cluster, "").account(&account);
        Self { _managers: [cloud, operator.start().unwrap()], mock, cluster }
    }

    async fn children(&self) -> [Object; 5] {
        let mut children = Vec::new();
        for (version, kind) in CHILDREN {
            let id = json!({"apiVersion": version, "kind": kind, "metadata": {"name": NAME, "namespace": NAMESPACE}});
            children.push(self.cluster.object(&id).await.unwrap());
        }
        children.try_into().ok().unwrap()
    }

    fn api(&self, (version, kind): (&str, &str)) -> Api<DynamicObject> {
        let resource = ApiResource::from_gvk(&version.parse::<GroupVersion>().unwrap().with_kind(kind));
        Api::namespaced_with(self.cluster.client().unwrap(), NAMESPACE, &resource)
    }

    /// The revision of etcd at which each child was created, from a watch that starts at `start`.
    async fn births(&self, start: &str) -> Vec<u64> {
        let mut births = Vec::new();
        for child in CHILDREN {
            let mut events = self.api(child).watch(&WatchParams::default(), start).await.unwrap().boxed();
            let Some(WatchEvent::Added(born)) = events.try_next().await.unwrap() else { panic!("{child:?} is old") };
            births.push(born.metadata.resource_version.unwrap().parse().unwrap());
        }
        births
    }

    /// There is no kubelet. Once the Deployment asks for `wanted` pods, this says what its controller would.
    async fn run_pods(&self, deployment: &Object, wanted: u32, available: u32) {
        let seen = deployment.wait_for("its replicas", |it| it["spec"]["replicas"] == wanted).await.unwrap();
        let status = json!({"status": {
            "observedGeneration": seen["metadata"]["generation"], "replicas": wanted, "updatedReplicas": wanted,
            "readyReplicas": available, "availableReplicas": available,
            "conditions": [{"type": "Progressing", "status": "True", "reason": "NewReplicaSetAvailable"}],
        }});
        self.api(CHILDREN[4]).patch_status(NAME, &PatchParams::default(), &Patch::Merge(status)).await.unwrap();
    }
}

/// Waits for the condition of the latest generation to have this reason, and this in its message.
async fn reports(backend: &Object, reason: &str, text: &str) -> Value {
    let holds = |backend: &Value| {
        let condition = &backend["status"]["conditions"][0];
        condition["observedGeneration"] == backend["metadata"]["generation"]
            && condition["reason"] == reason
            && condition["status"] == if reason == "Healthy" { "True" } else { "False" }
            && condition["message"].as_str().is_some_and(|message| message.contains(text))
    };
    backend.wait_for(&format!("{reason}: {text}"), holds).await.unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_backend_comes_up_degrades_suspends_resumes_and_is_collected() {
    let stage = Stage::start().await;
    let [namespace, manifest] = sample();
    let namespace = stage.cluster.apply_value(&namespace).await.unwrap().get().await.unwrap().unwrap();
    let children = stage.children().await;
    let [_, subscription, redis, settings, deployment] = &children;

    // It waits at its guard while the instance is being made, and then for the host.
    stage.mock.hold_operations();
    let backend = stage.cluster.apply_value(&manifest).await.unwrap();
    subscription.wait_for_condition("Ready", "True").await.unwrap();
    stage.mock.wait_for(|calls| calls.iter().any(|call| call.short_method() == "CreateInstance")).await.unwrap();
    reports(&backend, "Blocked", "ConfigMap shop-project/orders is blocked: the cache does not serve yet").await;
    assert_eq!((settings.get().await.unwrap(), deployment.get().await.unwrap()), (None, None));
    stage.mock.release_operations();
    reports(&backend, "Blocked", "the cell \"redis-host\" is empty").await;
    assert_eq!((settings.get().await.unwrap(), deployment.get().await.unwrap()), (None, None));

    // The mock makes up no host. The cookie has the manager read the instance again.
    stage.mock.edit(INSTANCE, |instance| instance["host"] = "10.1.2.3".into()).unwrap();
    redis.patch(&json!({"metadata": {"annotations": {"example.com/reconcile-cookie": "1"}}})).await.unwrap();
    let owner = reports(&backend, "Creating", "Deployment shop-project/orders").await;
    assert_eq!(owner["status"]["redisHost"], "10.1.2.3");
    assert_eq!(settings.get().await.unwrap().unwrap()["data"]["REDIS_HOST"], "10.1.2.3");
    let births = stage.births(namespace["metadata"]["resourceVersion"].as_str().unwrap()).await;
    assert!(births.is_sorted(), "{births:?}");
    stage.run_pods(deployment, 2, 2).await;
    reports(&backend, "Healthy", "").await;

    // A lost pod is not degradation until the grace period is over.
    stage.run_pods(deployment, 2, 1).await;
    reports(&backend, "Scaling", "1 of 2 replicas are available").await;
    backend.patch(&json!({"spec": {"graceSeconds": 1}})).await.unwrap();
    reports(&backend, "Degraded", "after its grace period: 1 of 2 replicas are available").await;

    backend.patch(&json!({"spec": {"suspended": true, "graceSeconds": 900}})).await.unwrap();
    reports(&backend, "Suspending", "Deployment shop-project/orders has not stopped yet").await;
    stage.run_pods(deployment, 0, 0).await;
    reports(&backend, "Suspended", "").await;
    assert_eq!(stage.mock.names().len(), 3);

    backend.patch(&json!({"spec": {"suspended": false}})).await.unwrap();
    reports(&backend, "Updating", "Deployment shop-project/orders").await;
    stage.run_pods(deployment, 2, 2).await;
    reports(&backend, "Healthy", "").await;

    backend.delete().await.unwrap();
    for child in &children {
        child.wait_until_gone().await.unwrap();
    }
    assert_eq!(stage.mock.names(), [""; 0]);
}
