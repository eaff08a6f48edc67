//! What particular kinds do that their fixtures do not show. An object's project is its namespace's name.

use krmgen_testkit::Object;
use serde_json::{Value, json};
use trials::{Kind, Stage, condition};

async fn has_health(object: &Object, reason: &str) {
    object.wait_for(reason, |object| condition(object, "Healthy")["reason"] == reason).await.unwrap();
}

async fn apply(stage: &Stage, kind: &Kind, name: &str, spec: Value) -> Object {
    stage.cluster.apply_value(&kind.manifest("default", name, &spec)).await.unwrap()
}

#[tokio::test]
async fn a_job_ends_completed_or_failing_and_a_redis_instance_is_creating_and_then_healthy() {
    let kinds = ["BatchJob", "RedisInstance"].map(|name| Kind::named(name).unwrap());
    let stage = Stage::start(&kinds).await.unwrap();
    let _manager = stage.manager().unwrap().args(["--resync", "200ms"]).start().unwrap();
    for (name, state, reason) in [("good", "SUCCEEDED", "Completed"), ("bad", "FAILED", "TaskFailing")] {
        let job = apply(&stage, &kinds[0], name, json!({"location": "north", "taskGroups": [{"taskSpec": {}}]})).await;
        job.wait_for_condition("Ready", "True").await.unwrap();
        for (state, reason) in [("RUNNING", "TaskRunning"), (state, reason)] {
            let resource = format!("projects/default/locations/north/jobs/{name}");
            stage.cloud.edit(&resource, |job| job["status"] = json!({"state": state})).unwrap();
            has_health(&job, reason).await;
        }
    }

    stage.cloud.hold_operations();
    let redis = apply(&stage, &kinds[1], "cache", json!({"region": "north", "memorySizeGb": 2, "tier": "BASIC"})).await;
    has_health(&redis, "Creating").await;
    stage.cloud.release_operations();
    has_health(&redis, "Healthy").await;
    let table = stage.kubectl(&["get", "redisinstance", "cache"]).await.unwrap();
    let words: Vec<_> = table.split_whitespace().collect();
    assert_eq!(words[..7], ["NAME", "AGE", "READY", "STATUS", "STATUS", "AGE", "HEALTH"]);
    assert_eq!([words[9], words[10], words[12]], ["True", "UpToDate", "Healthy"]);
}

#[tokio::test]
async fn kubectl_scale_on_a_spanner_instance_reaches_the_service() {
    let kind = Kind::named("SpannerInstance").unwrap();
    let stage = Stage::start(std::slice::from_ref(&kind)).await.unwrap();
    let _manager = stage.manager().unwrap().start().unwrap();
    let instance = apply(&stage, &kind, "main", json!({"config": "north", "displayName": "Main", "numNodes": 1})).await;
    instance.wait_for_condition("Ready", "True").await.unwrap();
    stage.kubectl(&["scale", "spannerinstance", "main", "--replicas=3"]).await.unwrap();
    instance.wait_for("three nodes", |instance| instance["status"]["observedState"]["numNodes"] == 3).await.unwrap();
    assert_eq!(stage.cloud.resource("projects/default/instances/main").unwrap()["nodeCount"], 3);
}
