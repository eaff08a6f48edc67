//! Values that a service takes in one form only.

use serde_json::{Value, json};

use crate::life::Life;
use crate::plan;

#[tokio::test]
async fn a_certificate_extension_is_in_base64_once() {
    let extension = json!({"objectId": {"objectIdPath": [1, 6]}, "value": "aGVsbG8="});
    let spec = json!({"location": "north", "predefinedValues": {"additionalExtensions": [extension]}});
    let body = &plan::create("PrivateCACertificateTemplate", spec).await["body"];
    assert_eq!(body["predefinedValues"]["additionalExtensions"][0]["value"], "aGVsbG8=");
}

#[tokio::test]
async fn a_flag_asks_for_a_path_length_of_zero() {
    let policy = json!({"baselineValues": {"caOptions": {"zeroMaxIssuerPathLength": true}}});
    let spec = json!({"location": "north", "tier": "DEVOPS", "issuancePolicy": policy});
    let body = &plan::create("PrivateCACAPool", spec).await["body"];
    assert_eq!(body["issuancePolicy"]["baselineValues"]["caOptions"], json!({"maxIssuerPathLength": 0}));
}

#[tokio::test]
async fn a_self_link_is_sent_as_a_relative_name_and_a_project_as_its_id() {
    let link = "https://www.googleapis.com/compute/v1/projects/host/global/networks/shared";
    let source = json!({"computeNetworkRef": {"external": link}});
    let related = json!([{"external": "projects/host"}]);
    let spec = json!({"source": source, "destination": {"port": 80}, "relatedProjects": related});
    let body = &plan::create("NetworkManagementConnectivityTest", spec).await["body"];
    assert_eq!(body["source"]["network"], "projects/host/global/networks/shared");
    assert_eq!(body["relatedProjects"], json!(["host"]));
}

#[tokio::test]
async fn a_commitment_sends_its_flag_for_a_single_admin_project() {
    let spec = json!({"location": "north", "enforceSingleAdminProjectPerOrg": "true"});
    let life = Life::start("BigQueryReservationCapacityCommitment", spec).await;
    assert_eq!(life.sent("CreateCapacityCommitment", "enforceSingleAdminProjectPerOrg"), [true]);
}

fn spanner_instance(size: &Value) -> Value {
    let mut spec = json!({"config": "north", "displayName": "Main"});
    spec.as_object_mut().unwrap().extend(size.as_object().unwrap().clone());
    spec
}

fn two_nodes() -> Value {
    json!({
        "name": "projects/default/instances/one", "config": "projects/default/instanceConfigs/north",
        "displayName": "Main", "nodeCount": 2, "processingUnits": 2000,
    })
}

#[tokio::test]
async fn a_spanner_instance_is_resized_in_one_unit() {
    for (size, sent, left_out) in [
        (json!({"numNodes": 3}), "nodeCount", "processingUnits"),
        (json!({"processingUnits": 3000}), "processingUnits", "nodeCount"),
    ] {
        let change = plan::against("SpannerInstance", spanner_instance(&size), two_nodes()).await;
        assert_eq!(change["fields"], json!([sent]));
        assert_eq!(change["body"].get(left_out), None);
    }
}

#[tokio::test]
async fn the_size_of_a_spanner_instance_that_autoscales_is_left_alone() {
    let autoscaling = json!({
        "autoscalingLimits": {"minNodes": 1, "maxNodes": 4},
        "autoscalingTargets": {"highPriorityCpuUtilizationPercent": 50, "storageUtilizationPercent": 50},
    });
    let mut resource = two_nodes();
    resource["autoscalingConfig"] = autoscaling.clone();
    let spec = spanner_instance(&json!({"numNodes": 1, "autoscalingConfig": autoscaling}));
    plan::settled("SpannerInstance", spec, resource).await;
}

#[tokio::test]
async fn a_value_that_gives_way_to_its_rival_is_cleared() {
    let cluster = json!({"external": "projects/default/locations/north/clusters/main"});
    let spec = json!({"location": "north", "clusterRef": cluster, "backupSchedule": {"cronSchedule": "0 3 * * *"}});
    let life = Life::start("GKEBackupBackupPlan", spec).await;
    life.edit(json!({"backupSchedule": {"cronSchedule": null, "rpoConfig": {"targetRPOMinutes": 60}}})).await;
    let update = life.requests("UpdateBackupPlan").pop().unwrap();
    assert_eq!(update["backupPlan"]["backupSchedule"], json!({"rpoConfig": {"targetRpoMinutes": 60}}));
}

#[tokio::test]
async fn an_edit_that_the_service_cannot_make_blocks() {
    let resource = json!({"name": "projects/default/locations/north/repositories/one", "format": "DOCKER"});
    let change =
        plan::against("ArtifactRegistryRepository", json!({"location": "north", "format": "NPM"}), resource).await;
    assert_eq!(change["action"], "blocked");
    assert!(change["reason"].as_str().unwrap().contains("spec.format"), "{change}");
}

#[tokio::test]
async fn a_json_value_is_sent_without_config_connectors_wrapper() {
    for inputs in [json!({"structValue": {"epochs": "3"}}), json!({"epochs": "3"})] {
        let spec = json!({
            "location": "north", "displayName": "one", "trainingTaskDefinition": "task", "trainingTaskInputs": inputs,
        });
        let body = &plan::create("VertexAITrainingPipeline", spec).await["body"];
        assert_eq!(body["trainingTaskInputs"], json!({"epochs": "3"}));
    }
}
