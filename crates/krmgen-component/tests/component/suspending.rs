//! Suspension, by a mutation and by deletion.

use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::api::core::v1::ConfigMap;
use krmgen_component::{Containers, Guard, Health, Mutation, Reason, Static, Suspension, Task, Workload, from_yaml};
use serde_json::{Value, json};

use crate::scaffolded::store::Wrapper;
use crate::stage::{INVENTORY, Stage, component, config_map, deployment, named};
use crate::store::Store;

const STATUS: &str = "PATCH apps/app/status";

/// The vendor's controller, a step at a time. It drops the data when the store is scaled down, and when the store is
/// deleted unless the last spec that it acted on, and the one that it finds then, both say `Retain`.
struct Vendor<'a> {
    stage: &'a Stage,
    policy: Value,
    has_data: bool,
}

impl Vendor<'_> {
    async fn step(&mut self) {
        let store = Store::new(self.stage.namespace);
        let handle = self.stage.handle(&store).await;
        let seen = handle.get().await.unwrap().unwrap();
        if seen["metadata"]["deletionTimestamp"].is_string() {
            self.has_data &= self.policy == "Retain" && seen["spec"]["volumePolicy"] == "Retain";
            handle.patch(&json!({"metadata": {"finalizers": null}})).await.unwrap();
        } else {
            self.has_data &= seen["spec"]["replicas"] != 0;
            self.policy = seen["spec"]["volumePolicy"].clone();
            handle.patch(&json!({"metadata": {"finalizers": ["vendor.example.com/volumes"]}})).await.unwrap();
            self.stage.observe(&store, json!({})).await;
        }
    }
}

#[tokio::test]
async fn a_store_is_made_safe_and_seen_to_be_before_it_is_deleted_and_then_stays_away() {
    let stage = Stage::new("retained").await;
    let mut vendor = Vendor { stage: &stage, policy: Value::Null, has_data: true };
    let store = Store::new(stage.namespace);
    let pass = async |suspended| {
        let said = stage.says(component().suspended(suspended).resource(Wrapper::wrap(store.clone()))).await;
        (said, stage.take_writes())
    };
    pass(false).await;
    vendor.step().await;
    assert!(pass(false).await.0.starts_with("Healthy"));

    let waiting = "Suspending: Store retained/data is deleted once its controller has seen that it is safe";
    let (said, writes) = pass(true).await;
    assert_eq!((&*said, writes), (waiting, vec!["PATCH stores/data".to_owned(), STATUS.to_owned()]));
    let spec = json!({"replicas": 3, "volumePolicy": "Retain", "metrics": {}, "claim": {"size": "1Gi"}});
    assert_eq!(stage.get(&store).await.unwrap()["spec"], spec);
    assert_eq!(pass(true).await, (waiting.to_owned(), vec![]));

    vendor.step().await;
    let deleting = "Suspending: Store retained/data is being deleted";
    let (said, writes) = pass(true).await;
    assert_eq!((&*said, writes), (deleting, vec!["DELETE stores/data".to_owned(), STATUS.to_owned()]));
    assert_eq!(pass(true).await, (deleting.to_owned(), vec![]));

    // To resume now must not take the policy back from under the finalizer.
    let (said, writes) = pass(false).await;
    assert!(said.starts_with("Blocked: Store retained/data is blocked: it is being deleted"), "{said}");
    assert_eq!(writes, [STATUS]);

    vendor.step().await;
    let suspended = "Suspended: Every resource is suspended".to_owned();
    assert_eq!(pass(true).await, (suspended.clone(), vec![STATUS.to_owned()]));
    for _ in 0..3 {
        assert_eq!(pass(true).await, (suspended.clone(), vec![]));
    }
    assert_eq!(stage.get(&store).await, None);

    assert_eq!(pass(false).await.1, ["PATCH stores/data", STATUS]);
    vendor.step().await;
    assert!(pass(false).await.0.starts_with("Healthy"));
    assert_eq!((vendor.policy, vendor.has_data), (json!("Delete"), true));
}

#[tokio::test]
async fn nothing_is_deleted_if_the_change_that_makes_it_safe_is_not_stored() {
    let stage = Stage::new("unsafe").await;
    let store = Store::new(stage.namespace);
    let suspending = |make_safe: fn(&mut Store)| {
        let resource = Wrapper::wrap(store.clone()).suspension(Suspension::delete_after(make_safe, |_| true));
        component().suspended(true).resource(resource)
    };
    stage.run(component().resource(Wrapper::wrap(store.clone()))).await;

    let undeclared = stage.says(suspending(|store| store.spec.metrics.extend([("keep".to_owned(), 1)]))).await;
    assert!(undeclared.contains("does not declare spec.metrics.keep"), "{undeclared}");
    let defaulted = stage.says(suspending(|store| store.spec.volume_policy = None)).await;
    assert!(defaulted.contains("the API server did not keep the change"), "{defaulted}");
    let restless = stage.says(suspending(|store| store.spec.replicas += 1)).await;
    assert!(restless.contains("changes it anew each time"), "{restless}");
    assert_eq!(stage.get(&store).await.unwrap()["metadata"]["generation"], 1);
}

#[tokio::test]
async fn resources_stop_last_first_and_nothing_else_of_the_spec_gets_past_a_guard() {
    let stage = Stage::new("stopped").await;
    let ns = stage.namespace;
    let yaml = "spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}";
    let job = Job { metadata: named(ns, "batch"), ..from_yaml(yaml).unwrap() };
    let both = |upgrading: bool| {
        let upgrade = Mutation::new("upgrade", |edit| {
            edit.containers(&Containers::named("app"), |app| app.image = Some("app:2".to_owned()));
        });
        let guard = move |()| if upgrading { Guard::Blocked("no backup".to_owned()) } else { Guard::Open };
        let web = Deployment::wrap(deployment(ns)).guard((), guard).mutation(upgrade.when(upgrading));
        component().resource(Job::wrap(job.clone())).resource(web)
    };
    stage.run(both(false)).await;
    stage.run_pods(2, 2).await;
    let mut running = stage.get(&deployment(ns)).await.unwrap();
    stage.take_writes();

    let said = stage.says(both(true).suspended(true)).await;
    assert_eq!(said, "Suspending: Deployment stopped/web has not stopped yet");
    assert_eq!(stage.take_writes(), ["PATCH deployments/web", STATUS]);
    let stopping = stage.get(&deployment(ns)).await.unwrap();
    running["spec"]["replicas"] = 0.into();
    assert_eq!(stopping["spec"], running["spec"]);
    assert_eq!(stopping["metadata"]["ownerReferences"], running["metadata"]["ownerReferences"]);

    stage.run_pods(0, 0).await;
    assert_eq!(stage.run(both(true).suspended(true)).await.reason, Reason::Suspended);
    assert_eq!(stage.take_writes(), ["PATCH jobs/batch", STATUS]);
    assert_eq!(stage.get(&job).await.unwrap()["spec"]["suspend"], true);
    stage.run(both(true).suspended(true)).await;
    assert_eq!(stage.take_writes(), [""; 0]);

    assert_eq!(stage.run(both(false)).await.reason, Reason::Health(Health::TaskPending));
    assert_eq!(stage.get(&job).await.unwrap()["spec"]["suspend"], false);
    assert_eq!(stage.get(&deployment(ns)).await.unwrap()["spec"]["replicas"], 2);
}

#[tokio::test]
async fn a_component_that_starts_suspended_creates_nothing() {
    let stage = Stage::new("unborn").await;
    let all = component()
        .resource(ConfigMap::wrap(config_map(stage.namespace, "a")))
        .resource(Wrapper::wrap(Store::new(stage.namespace)))
        .resource(Deployment::wrap(deployment(stage.namespace)));
    assert_eq!(stage.run(all.suspended(true)).await.reason, Reason::Suspended);
    assert_eq!(stage.take_writes(), [INVENTORY, STATUS]);
}

#[tokio::test]
async fn an_object_that_is_not_the_owners_is_not_deleted() {
    let stage = Stage::new("foreign").await;
    let map = config_map(stage.namespace, "theirs");
    stage.create(&map).await;
    let resource = ConfigMap::wrap(map).suspension(Suspension::delete_after(|_| {}, |_| true));
    assert_eq!(stage.run(component().suspended(true).resource(resource)).await.reason, Reason::Error);
    assert_eq!(stage.take_writes(), [INVENTORY, STATUS]);
}
