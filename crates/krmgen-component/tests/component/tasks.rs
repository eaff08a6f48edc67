//! Tasks that end and then go. There is no Job controller, so the tests write the status and delete.

use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::api::core::v1::ConfigMap;
use krmgen_component::{Cell, ComponentBuilder, Guard, Mutation, Static, Task, from_yaml};
use kube::Api;
use kube::api::{DeleteParams, Patch, PatchParams};
use serde_json::{Value, json};

use crate::stage::{ANNOTATION, Stage, component, config_map, named};

const RESULT: Cell<String> = Cell::new("result");
const NAME: &str = "migrate";
const COMPLETED: &str = "Completed: Every resource has converged";
const TIME: &str = "2020-01-01T00:00:00Z";

fn job(stage: &Stage, image: &str) -> Job {
    let yaml =
        format!("spec: {{template: {{spec: {{restartPolicy: Never, containers: [{{name: a, image: {image}}}]}}}}}}");
    Job { metadata: named(stage.namespace, NAME), ..from_yaml(&yaml).unwrap() }
}

fn only(job: &Job) -> ComponentBuilder {
    component().resource(Job::wrap(job.clone()))
}

fn jobs(stage: &Stage) -> Api<Job> {
    Api::namespaced(stage.cluster.client().unwrap(), stage.namespace)
}

async fn end(stage: &Stage, conditions: [&str; 2], mut status: Value) {
    status["conditions"] = conditions.map(|it| json!({"type": it, "status": "True", "message": "it said so"})).into();
    status["startTime"] = TIME.into();
    jobs(stage).patch_status(NAME, &PatchParams::default(), &Patch::Merge(json!({"status": status}))).await.unwrap();
}

async fn complete(stage: &Stage) {
    end(stage, ["SuccessCriteriaMet", "Complete"], json!({"succeeded": 1, "completionTime": TIME})).await;
}

async fn delete(stage: &Stage) {
    jobs(stage).delete(NAME, &DeleteParams::background()).await.unwrap();
}

async fn exists(stage: &Stage) -> bool {
    jobs(stage).get_opt(NAME).await.unwrap().is_some()
}

/// Runs the component until it has seen its Job complete.
async fn run_to_end(stage: &Stage, builder: impl Fn() -> ComponentBuilder) {
    stage.run(builder()).await;
    complete(stage).await;
    assert!(stage.run(builder()).await.reason.is_converged());
}

#[tokio::test]
async fn a_completed_job_stays_gone_across_a_restart_until_its_manifest_changes() {
    let mut stage = Stage::new("completed").await;
    let (old, new) = (job(&stage, "a"), job(&stage, "b"));
    run_to_end(&stage, || only(&old)).await;
    stage.take_writes();
    assert_eq!(stage.says(only(&old)).await, COMPLETED);

    // The TTL controller deletes in the foreground, so the Job lingers.
    jobs(&stage).delete(NAME, &DeleteParams::foreground()).await.unwrap();
    assert_eq!(stage.says(only(&old)).await, COMPLETED);
    stage.handle(&old).await.patch(&json!({"metadata": {"finalizers": null}})).await.unwrap();
    stage.restart();
    assert_eq!(stage.says(only(&old)).await, COMPLETED);
    assert_eq!(stage.take_writes(), [""; 0]);
    assert!(!exists(&stage).await);

    assert!(stage.says(only(&new)).await.starts_with("TaskPending"));
    assert_eq!(stage.get(&new).await.unwrap()["spec"]["template"]["spec"]["containers"][0]["image"], "b");

    // This one has not ended.
    delete(&stage).await;
    assert!(stage.says(only(&new)).await.starts_with("TaskPending"));
    assert!(exists(&stage).await);
}

#[tokio::test]
async fn a_failed_job_keeps_its_failure() {
    let mut stage = Stage::new("failed").await;
    let job = job(&stage, "a");
    let failing = "TaskFailing: Job failed/migrate is TaskFailing: it said so";
    stage.run(only(&job)).await;
    end(&stage, ["FailureTarget", "Failed"], json!({"failed": 1})).await;
    assert_eq!(stage.says(only(&job)).await, failing);
    delete(&stage).await;
    stage.restart();
    assert_eq!(stage.says(only(&job)).await, failing);
    assert!(!exists(&stage).await);
}

#[tokio::test]
async fn a_change_to_an_ended_job_runs_it_again_only_if_the_job_did_not_take_it() {
    let stage = Stage::new("edited").await;
    let mut old = job(&stage, "a");
    run_to_end(&stage, || only(&old)).await;
    old.spec.as_mut().unwrap().ttl_seconds_after_finished = Some(60);
    assert_eq!(stage.says(only(&old)).await, COMPLETED);
    let new = job(&stage, "b");
    assert!(stage.says(only(&new)).await.contains("field is immutable"));

    delete(&stage).await;
    assert_eq!(stage.says(only(&old)).await, COMPLETED);
    assert!(stage.says(only(&new)).await.starts_with("TaskPending"));
}

#[tokio::test]
async fn a_gone_job_still_fills_its_cells() {
    let mut stage = Stage::new("remains").await;
    let (job, notes) = (job(&stage, "a"), config_map(stage.namespace, "notes"));
    let both = || {
        let result = |job: &Job| Some(format!("{} {}", job.metadata.uid.as_ref()?, job.status.as_ref()?.succeeded?));
        let note = Mutation::<ConfigMap>::reading("result", RESULT, |edit, result| {
            edit.object().data = Some([("result".to_owned(), result)].into());
        });
        component()
            .resource(Job::wrap(job.clone()).fills(RESULT, result))
            .resource(ConfigMap::wrap(notes.clone()).mutation(note))
    };
    run_to_end(&stage, both).await;
    let result = format!("{} 1", jobs(&stage).get(NAME).await.unwrap().metadata.uid.unwrap());
    delete(&stage).await;
    stage.handle(&notes).await.delete().await.unwrap();
    stage.restart();
    assert_eq!(stage.run(both()).await.cells.get(RESULT), Some(&result));
    assert_eq!(stage.get(&notes).await.unwrap()["data"]["result"], result);
    assert!(!exists(&stage).await);
}

#[tokio::test]
async fn a_cell_that_is_added_after_the_job_has_gone_blocks() {
    let stage = Stage::new("late").await;
    let job = job(&stage, "a");
    run_to_end(&stage, || only(&job)).await;
    delete(&stage).await;
    let said = stage.says(component().resource(Job::wrap(job).fills(RESULT, |job| job.metadata.uid.clone()))).await;
    assert!(said.starts_with("Blocked: Job late/migrate is blocked: it has ended and gone"), "{said}");
    assert!(!exists(&stage).await);
}

#[tokio::test]
async fn an_end_is_seen_behind_a_block_and_in_a_suspension() {
    for (namespace, suspended) in [("end-blocked", false), ("end-suspended", true)] {
        let stage = Stage::new(namespace).await;
        let job = job(&stage, "a");
        stage.run(only(&job)).await;
        complete(&stage).await;
        let shut = Job::wrap(job.clone()).guard((), |()| Guard::Blocked(String::new()));
        stage.run(component().suspended(suspended).resource(shut)).await;
        delete(&stage).await;
        assert_eq!(stage.says(only(&job)).await, COMPLETED, "{namespace}");
    }
}

#[tokio::test]
async fn an_end_moves_with_its_job_and_is_forgotten_when_the_job_is_pruned() {
    let stage = Stage::new("end-moved").await;
    let job = job(&stage, "a");
    run_to_end(&stage, || only(&job)).await;
    delete(&stage).await;
    let other = || stage.with_maps("Other", &[]);
    stage.run_all([component(), other().resource(Job::wrap(job.clone()))]).await.unwrap();
    assert!(!exists(&stage).await);
    stage.run_all([other()]).await.unwrap();
    stage.run(only(&job)).await;
    assert!(exists(&stage).await);
}

#[tokio::test]
async fn a_job_that_ended_before_there_was_an_inventory_is_remembered() {
    let mut stage = Stage::new("end-upgraded").await;
    let job = job(&stage, "a");
    run_to_end(&stage, || only(&job)).await;
    stage.set_inventory(None).await;
    stage.restart();
    stage.run(only(&job)).await;
    delete(&stage).await;
    assert_eq!(stage.says(only(&job)).await, COMPLETED);
}

#[tokio::test]
async fn a_copied_inventory_counts_neither_on_a_job_nor_on_another_owner() {
    let mut stage = Stage::new("copied").await;
    let mut job = job(&stage, "a");
    run_to_end(&stage, || only(&job)).await;
    delete(&stage).await;
    let inventory = stage.inventory().await.to_string();
    job.metadata.annotations = Some([(ANNOTATION.to_owned(), inventory.clone())].into());
    assert_eq!(stage.says(only(&job)).await, COMPLETED);

    stage.change_owner("copy").await;
    stage.set_inventory(Some(&inventory)).await;
    assert!(stage.says(only(&job)).await.starts_with("TaskPending"));
}
