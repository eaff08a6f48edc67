//! The health of the kinds that come wrapped.

use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::api::core::v1::Service;
use krmgen_component::{Integration, IntegrationHealth, Task, TaskHealth, Workload, WorkloadHealth, from_yaml};
use serde_json::json;

#[test]
fn a_deployment_tells_creating_updating_scaling_and_failing_apart() {
    let health = |generation: i64, [total, updated, available]: [i32; 3], progress: &str| {
        let truth = if progress == "ProgressDeadlineExceeded" { "False" } else { "True" };
        let status = json!({
            "observedGeneration": generation.min(2), "replicas": total, "updatedReplicas": updated,
            "availableReplicas": available, "conditions": [{"type": "Progressing", "status": truth, "reason": progress}],
        });
        let object = json!({"metadata": {"generation": generation}, "spec": {"replicas": 2}, "status": status});
        Deployment::health(&serde_json::from_value(object).unwrap()).health
    };
    assert_eq!(health(1, [2, 2, 0], "ReplicaSetUpdated"), WorkloadHealth::Creating);
    assert_eq!(health(1, [2, 2, 2], "NewReplicaSetAvailable"), WorkloadHealth::Healthy);
    assert_eq!(health(3, [2, 2, 2], "NewReplicaSetAvailable"), WorkloadHealth::Updating);
    assert_eq!(health(2, [3, 1, 2], "ReplicaSetUpdated"), WorkloadHealth::Updating);
    assert_eq!(health(2, [3, 3, 3], "NewReplicaSetAvailable"), WorkloadHealth::Scaling);
    assert_eq!(health(2, [3, 1, 2], "ProgressDeadlineExceeded"), WorkloadHealth::Failing);
}

#[test]
fn a_job_runs_to_an_end() {
    let health = |status: &str| Job::health(&from_yaml(&format!("status: {status}")).unwrap()).health;
    assert_eq!(health("{}"), TaskHealth::TaskPending);
    assert_eq!(health("{active: 1, failed: 1}"), TaskHealth::TaskRunning);
    assert_eq!(health("{conditions: [{type: Complete, status: 'True'}]}"), TaskHealth::Completed);
    assert_eq!(health("{conditions: [{type: Failed, status: 'True'}]}"), TaskHealth::TaskFailing);
}

#[test]
fn only_a_load_balancer_waits_for_an_address() {
    let health = |yaml: &str| Service::health(&from_yaml(yaml).unwrap()).health;
    assert_eq!(health("spec: {}"), IntegrationHealth::Operational);
    assert_eq!(health("spec: {type: LoadBalancer}"), IntegrationHealth::OperationPending);
    let served = "{spec: {type: LoadBalancer}, status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}}";
    assert_eq!(health(served), IntegrationHealth::Operational);
}
