//! Passes over components that are not suspended.

use std::time::Duration;

use k8s_openapi::ByteString;
use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::api::core::v1::{ConfigMap, Secret, Service};
use k8s_openapi::api::networking::v1::NetworkPolicy;
use krmgen_component::{
    Cell, Component, Guard, Health, Integration, Mutation, ObjectType, Reason, Resource, Static, Task, Untyped,
    WhenAbsent, Workload, from_yaml,
};
use serde_json::json;

use crate::scaffolded::store;
use crate::stage::{INVENTORY, Stage, component, config_map, deployment, named};
use crate::store::Store;

const ADDRESS: Cell<String> = Cell::new("address");
const HEALTHY: &str = "Healthy: Every resource has converged";
const STATUS: &str = "PATCH apps/app/status";

struct AnyKind;
impl Static for AnyKind {
    type Object = Untyped;
}

struct Policy;
impl Static for Policy {
    type Object = NetworkPolicy;
}

fn service(namespace: &str) -> Service {
    Service { metadata: named(namespace, "web"), ..from_yaml("spec: {ports: [{port: 80}]}").unwrap() }
}

fn noting_address(namespace: &str) -> Resource<ConfigMap> {
    ConfigMap::wrap(config_map(namespace, "notes")).mutation(Mutation::<ConfigMap>::reading(
        "address",
        ADDRESS,
        |edit, address| edit.object().data = Some([("address".to_owned(), address)].into()),
    ))
}

#[tokio::test]
async fn resources_are_applied_in_order_and_a_settled_component_writes_nothing() {
    let stage = Stage::new("settled").await;
    let ns = stage.namespace;
    let data = Some([("key".to_owned(), ByteString(b"value".to_vec()))].into());
    let secret = Secret { metadata: named(ns, "key"), data, ..Secret::default() };
    let policy = NetworkPolicy { metadata: named(ns, "shut"), ..from_yaml("spec: {podSelector: {}}").unwrap() };
    let whole = || {
        component()
            .resource(Secret::wrap(secret.clone()))
            .resource(Policy::wrap(policy.clone()))
            .resource(Service::wrap(service(ns)).fills(ADDRESS, |service| service.spec.as_ref()?.cluster_ip.clone()))
            .resource(noting_address(ns))
            .resource(store::Wrapper::wrap(Store::new(ns)))
            .resource(Deployment::wrap(deployment(ns)))
    };
    assert_eq!(stage.says(whole()).await, "Creating: Store settled/data is Creating");
    let applied = ["secrets/key", "networkpolicies/shut", "services/web", "configmaps/notes", "stores/data"];
    let applied = ["apps/app"]
        .into_iter()
        .chain(applied)
        .chain(["deployments/web", "apps/app/status"])
        .map(|it| format!("PATCH {it}"));
    assert_eq!(stage.take_writes(), applied.collect::<Vec<_>>());

    // The server chose the address in this very pass.
    let notes = stage.get(&config_map(ns, "notes")).await.unwrap();
    assert_eq!(notes["data"]["address"], stage.get(&service(ns)).await.unwrap()["spec"]["clusterIP"]);
    let reference = json!({"apiVersion": "owner.example.com/v1", "kind": "App", "name": "app",
        "uid": stage.owner.metadata.uid, "controller": true, "blockOwnerDeletion": true});
    assert_eq!(notes["metadata"]["ownerReferences"], json!([reference]));

    stage.observe(&Store::new(ns), json!({})).await;
    stage.run_pods(2, 2).await;
    assert_eq!(stage.says(whole()).await, HEALTHY);
    stage.take_writes();
    assert_eq!(stage.says(whole()).await, HEALTHY);
    assert_eq!(stage.take_writes(), [""; 0]);

    stage.handle(&config_map(ns, "notes")).await.patch(&json!({"data": {"address": "drift"}})).await.unwrap();
    assert_eq!(stage.says(whole()).await, HEALTHY);
    assert_eq!(stage.take_writes(), ["PATCH configmaps/notes"]);
    assert_eq!(stage.get(&config_map(ns, "notes")).await.unwrap()["data"], notes["data"]);
}

#[tokio::test]
async fn a_guard_blocks_its_resource_and_those_after_it() {
    let stage = Stage::new("guarded").await;
    let map = |name| ConfigMap::wrap(config_map(stage.namespace, name));
    let guarded = |guard: Guard| {
        component().resource(map("a")).resource(map("b").guard((), move |()| guard.clone())).resource(map("c"))
    };
    let said = stage.says(guarded(Guard::Blocked("not yet".to_owned()))).await;
    assert_eq!(said, "Blocked: ConfigMap guarded/b is blocked: not yet");
    assert_eq!(stage.take_writes(), [INVENTORY, "PATCH configmaps/a", STATUS]);
    assert_eq!(stage.says(guarded(Guard::Open)).await, HEALTHY);
    assert_eq!(stage.take_writes(), ["PATCH configmaps/b", "PATCH configmaps/c", STATUS]);
}

#[tokio::test]
async fn a_read_only_resource_is_never_written_and_its_cell_is_cleared_each_pass() {
    let stage = Stage::new("reading").await;
    let mut source = config_map(stage.namespace, "source");
    source.data = Some([("address".to_owned(), "here".to_owned())].into());
    let reading = |when_absent| {
        let source = ConfigMap::wrap(config_map(stage.namespace, "source")).read_only(when_absent);
        component()
            .resource(source.fills(ADDRESS, |source| source.data.as_ref()?.get("address").cloned()))
            .resource(noting_address(stage.namespace))
    };
    let absent = "Blocked: ConfigMap reading/source is blocked: it does not exist";
    let empty = "Blocked: ConfigMap reading/notes is blocked: the cell \"address\" is empty";
    assert_eq!(stage.says(reading(WhenAbsent::Block)).await, absent);
    assert_eq!(stage.says(reading(WhenAbsent::Continue)).await, empty);

    // The same component runs twice.
    stage.create(&source).await;
    let component = reading(WhenAbsent::Continue).build().unwrap();
    let mut pass = stage.reconciler.pass(&stage.owner).await.unwrap().unwrap();
    assert_eq!(pass.run(&component).await.cells.get(ADDRESS).unwrap(), "here");
    pass.finish().await.unwrap();
    stage.handle(&source).await.delete().await.unwrap();
    let mut pass = stage.reconciler.pass(&stage.owner).await.unwrap().unwrap();
    let outcome = pass.run(&component).await;
    assert_eq!((outcome.reason, outcome.cells.get(ADDRESS)), (Reason::Blocked, None));
    assert_eq!(stage.take_writes(), [INVENTORY, STATUS, STATUS, "PATCH configmaps/notes", STATUS]);
}

#[tokio::test]
async fn the_worst_resource_gives_the_condition_unless_it_is_auxiliary() {
    let stage = Stage::new("worst").await;
    let ns = stage.namespace;
    let yaml = "spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}";
    let job = || Job::wrap(Job { metadata: named(ns, "migrate"), ..from_yaml(yaml).unwrap() });
    let web = || Deployment::wrap(deployment(ns));
    let shut = || ConfigMap::wrap(config_map(ns, "a")).guard((), |()| Guard::Blocked(String::new()));
    let reason = async |builder| stage.run(builder).await.reason;

    assert_eq!(reason(component().resource(job()).resource(web())).await, Reason::Health(Health::Creating));
    let auxiliary = component().resource(job()).resource(web().auxiliary());
    assert_eq!(reason(auxiliary).await, Reason::Health(Health::TaskPending));
    assert_eq!(reason(component().resource(web()).resource(shut())).await, Reason::Blocked);
    stage.observe(&deployment(ns), json!({"conditions": [{"type": "Progressing", "status": "False"}]})).await;
    assert_eq!(reason(component().resource(web()).resource(shut())).await, Reason::Health(Health::Failing));
}

#[tokio::test]
async fn the_grace_period_runs_from_the_later_of_the_condition_and_the_last_change() {
    let stage = Stage::new("grace").await;
    let ns = stage.namespace;
    let hour = || component().grace_period(Duration::from_hours(1));
    let watching = || hour().resource(Deployment::wrap(deployment(ns)).read_only(WhenAbsent::Continue));
    assert_eq!(stage.says(watching()).await, "Creating: Deployment grace/web is Creating: it does not exist");
    assert_eq!(stage.run(watching()).await.reason, Reason::Health(Health::Creating));

    stage.age_condition().await;
    stage.create(&deployment(ns)).await;
    assert_eq!(stage.run(watching()).await.reason, Reason::Health(Health::Down));
    stage.run_pods(2, 1).await;
    let degraded =
        "Degraded: Deployment grace/web is still Creating after its grace period: 1 of 2 replicas are available";
    assert_eq!(stage.says(watching()).await, degraded);

    let fresh = hour().resource(store::Wrapper::wrap(Store::new(ns)));
    assert_eq!(stage.run(fresh).await.reason, Reason::Health(Health::Creating));

    // Time spent suspended does not count.
    assert_eq!(stage.run(watching().suspended(true)).await.reason, Reason::Suspended);
    stage.age_condition().await;
    for _ in 0..2 {
        assert_eq!(stage.run(watching()).await.reason, Reason::Health(Health::Creating));
    }
}

#[tokio::test]
async fn a_pass_writes_the_status_once_for_all_its_components_and_their_failures() {
    let stage = Stage::new("once").await;
    let with = |condition, name| Component::builder(condition).resource(ConfigMap::wrap(config_map("once", name)));
    stage.run(with("Earlier", "earlier")).await;
    stage.take_writes();

    let mut pass = stage.reconciler.pass(&stage.owner).await.unwrap().unwrap();
    pass.run(&with("Refused", "NOT-A-NAME").build().unwrap()).await;
    pass.reject(with("Mistaken", "").build().err().unwrap());
    pass.run(&with("Fine", "fine").build().unwrap()).await;
    pass.set_status("address", "here");
    let failure = pass.finish().await.unwrap_err().to_string();
    assert!(failure.starts_with("ConfigMap once/NOT-A-NAME: cannot apply it"), "{failure}");
    assert_eq!(
        stage.take_writes(),
        [INVENTORY, "PATCH configmaps/NOT-A-NAME", INVENTORY, "PATCH configmaps/fine", STATUS]
    );

    let status = stage.get(&stage.owner).await.unwrap()["status"].take();
    let reasons: Vec<_> = status["conditions"].as_array().unwrap().iter().map(|c| [&c["type"], &c["reason"]]).collect();
    assert_eq!(reasons, [["Earlier", "Healthy"], ["Refused", "Error"], ["Mistaken", "Error"], ["Fine", "Healthy"]]);
    assert_eq!((&status["address"], &status["observedGeneration"]), (&json!("here"), &json!(1)));

    let mut pass = stage.reconciler.pass(&stage.owner).await.unwrap().unwrap();
    pass.set_status("address", None::<String>);
    pass.finish().await.unwrap();
    assert_eq!(stage.get(&stage.owner).await.unwrap()["status"].get("address"), None);
}

#[tokio::test]
async fn an_object_that_is_not_the_owners_is_not_taken_over() {
    let mut stage = Stage::new("taken").await;
    let with = |name| component().resource(ConfigMap::wrap(config_map("taken", name)));
    stage.create(&config_map("taken", "theirs")).await;
    assert!(stage.says(with("theirs")).await.starts_with("Error: ConfigMap taken/theirs: it exists and has no owner"));
    assert_eq!(stage.says(with("ours")).await, HEALTHY);
    stage.take_writes();

    let first = stage.owner.clone();
    stage.change_owner("rival").await;
    assert!(stage.says(with("ours")).await.contains("it exists and belongs to App app"));
    assert_eq!(stage.take_writes(), ["PATCH apps/rival", "PATCH apps/rival/status"]);

    // As `--cascade=orphan` leaves it.
    let orphan = stage.handle(&config_map("taken", "ours")).await;
    orphan.patch(&json!({"metadata": {"ownerReferences": null}})).await.unwrap();
    assert!(stage.says(with("ours")).await.contains("it exists and belongs to App taken/app"));
    stage.handle(&first).await.delete().await.unwrap();
    stage.change_owner("app").await;
    assert_eq!(stage.says(with("ours")).await, HEALTHY);
    let references = orphan.get().await.unwrap().unwrap()["metadata"]["ownerReferences"].take();
    assert_eq!(references[0]["uid"], json!(stage.owner.metadata.uid));
}

#[tokio::test]
async fn a_cluster_scoped_child_of_a_namespaced_owner_has_an_annotation_and_no_reference() {
    let mut stage = Stage::new("scoped").await;
    let mut role =
        Untyped::new(ObjectType::cluster_scoped("rbac.authorization.k8s.io/v1", "ClusterRole", "clusterroles"));
    role.metadata.name = Some("scoped".to_owned());
    let with_role = || component().resource(AnyKind::wrap(role.clone()));
    for _ in 0..2 {
        assert_eq!(stage.says(with_role()).await, HEALTHY);
    }
    let metadata = stage.get(&role).await.unwrap()["metadata"].take();
    assert_eq!(metadata["annotations"], json!({"owner.example.com/owner": "App scoped/app"}));
    assert_eq!(metadata.get("ownerReferences"), None);
    stage.change_owner("rival").await;
    assert!(stage.says(with_role()).await.contains("it exists and belongs to App scoped/app"));
}

#[tokio::test]
async fn an_owner_that_is_going_gone_or_replaced_gets_no_pass() {
    let stage = Stage::new("going").await;
    let owner = stage.handle(&stage.owner).await;
    owner.patch(&json!({"metadata": {"finalizers": ["example.com/hold"]}})).await.unwrap();
    owner.delete().await.unwrap();
    assert!(stage.reconciler.pass(&stage.owner).await.unwrap().is_none());
    owner.patch(&json!({"metadata": {"finalizers": null}})).await.unwrap();
    assert!(stage.reconciler.pass(&stage.owner).await.unwrap().is_none());
    let again = "{apiVersion: owner.example.com/v1, kind: App, metadata: {name: app, namespace: going}}";
    stage.cluster.apply(again).await.unwrap();
    assert!(stage.reconciler.pass(&stage.owner).await.unwrap().is_none());
}
