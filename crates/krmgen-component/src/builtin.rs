//! The kinds of Kubernetes that come wrapped.

use k8s_openapi::api::apps::v1::{Deployment, DeploymentCondition};
use k8s_openapi::api::batch::v1::{Job, JobCondition};
use k8s_openapi::api::core::v1::{ConfigMap, Secret, Service};

use crate::{
    Assessment, Integration, IntegrationHealth, Overdue, Static, Suspension, Task, TaskHealth, Workload, WorkloadHealth,
};

impl Static for ConfigMap {
    type Object = Self;
}

impl Static for Secret {
    type Object = Self;
}

impl Integration for Service {
    type Object = Self;

    fn health(service: &Self) -> Assessment<IntegrationHealth> {
        let is_balanced = service.spec.as_ref().and_then(|spec| spec.type_.as_deref()) == Some("LoadBalancer");
        let addresses = service.status.as_ref().and_then(|status| status.load_balancer.as_ref()?.ingress.as_ref());
        if is_balanced && addresses.is_none_or(Vec::is_empty) {
            return IntegrationHealth::OperationPending.because("its load balancer has no address");
        }
        IntegrationHealth::Operational.into()
    }
}

impl Workload for Deployment {
    type Object = Self;

    fn health(deployment: &Self) -> Assessment<WorkloadHealth> {
        let is_new = deployment.metadata.generation.unwrap_or(1) == 1;
        let changing = if is_new { WorkloadHealth::Creating } else { WorkloadHealth::Updating };
        let Some(status) = deployment.status.as_ref().filter(|_| is_observed(deployment)) else {
            return changing.because("its controller has not seen the latest spec");
        };
        let wanted = deployment.spec.as_ref().and_then(|spec| spec.replicas).unwrap_or(1);
        let [total, updated, available] =
            [status.replicas, status.updated_replicas, status.available_replicas].map(Option::unwrap_or_default);
        if [total, updated, available] == [wanted; 3] {
            return WorkloadHealth::Healthy.into();
        }
        let conditions = status.conditions.as_deref().unwrap_or_default();
        let is_failure = |condition: &&DeploymentCondition| {
            matches!((&*condition.type_, &*condition.status), ("Progressing", "False") | ("ReplicaFailure", "True"))
        };
        if let Some(failure) = conditions.iter().find(is_failure) {
            return WorkloadHealth::Failing.because(failure.message.clone().unwrap_or_default());
        }
        // The controller keeps this reason while it only scales.
        let has_rolled_out = conditions.iter().any(|it| it.reason.as_deref() == Some("NewReplicaSetAvailable"));
        if updated < total {
            return WorkloadHealth::Updating.because(format!("{updated} of {wanted} replicas are updated"));
        }
        let health = if has_rolled_out { WorkloadHealth::Scaling } else { changing };
        health.because(format!("{available} of {wanted} replicas are available"))
    }

    fn overdue(deployment: &Self) -> Option<Overdue> {
        let available = deployment.status.as_ref().and_then(|status| status.available_replicas).unwrap_or(0);
        Some(if available > 0 { Overdue::Degraded } else { Overdue::Down })
    }

    fn suspension() -> Suspension<Self> {
        Suspension::mutate(
            |deployment: &mut Self| deployment.spec.get_or_insert_default().replicas = Some(0),
            |deployment| {
                is_observed(deployment) && deployment.status.as_ref().and_then(|it| it.replicas).unwrap_or(0) == 0
            },
        )
    }
}

fn is_observed(deployment: &Deployment) -> bool {
    let observed = deployment.status.as_ref().and_then(|status| status.observed_generation);
    observed.is_some() && observed >= deployment.metadata.generation
}

impl Task for Job {
    type Object = Self;

    fn health(job: &Self) -> Assessment<TaskHealth> {
        match end(job) {
            Some(end) if end.type_ == "Complete" => TaskHealth::Completed.into(),
            Some(end) => TaskHealth::TaskFailing.because(end.message.clone().unwrap_or_default()),
            None if is_active(job) => TaskHealth::TaskRunning.into(),
            None => TaskHealth::TaskPending.because("it has no pod"),
        }
    }

    fn suspension() -> Suspension<Self> {
        let pause = |job: &mut Self| {
            if end(job).is_none() {
                job.spec.get_or_insert_default().suspend = Some(true);
            }
        };
        Suspension::mutate(pause, |job| !is_active(job))
    }
}

fn end(job: &Job) -> Option<&JobCondition> {
    let mut conditions = job.status.as_ref()?.conditions.iter().flatten();
    conditions.find(|it| it.status == "True" && matches!(&*it.type_, "Complete" | "Failed" | "FailureTarget"))
}

fn is_active(job: &Job) -> bool {
    job.status.as_ref().and_then(|status| status.active).unwrap_or(0) > 0
}
