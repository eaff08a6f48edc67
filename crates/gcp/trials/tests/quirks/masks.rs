//! Updates that a plain mask of top-level fields would not make.

use serde_json::{Value, json};

use crate::life::Life;
use crate::plan;

#[tokio::test]
async fn a_redis_cluster_changes_one_field_at_a_time() {
    let life = Life::start("RedisCluster", json!({"location": "north", "shardCount": 3, "replicaCount": 1})).await;
    life.edit(json!({"shardCount": 4, "replicaCount": 2})).await;
    assert_eq!(life.sent("UpdateCluster", "updateMask"), ["replicaCount", "shardCount"]);
}

#[tokio::test]
async fn a_spanner_edition_changes_in_a_call_of_its_own() {
    let spec = json!({"config": "north", "displayName": "Old", "edition": "ENTERPRISE"});
    let life = Life::start("SpannerInstance", spec).await;
    life.edit(json!({"displayName": "New", "edition": "STANDARD"})).await;
    assert_eq!(life.sent("UpdateInstance", "fieldMask"), ["edition", "displayName"]);
}

#[tokio::test]
async fn an_attached_cluster_has_only_leaves_in_its_mask() {
    let monitoring = |enabled: bool| json!({"managedPrometheusConfig": {"enabled": enabled}});
    let spec = json!({
        "location": "north", "distribution": "eks", "platformVersion": "1", "oidcConfig": {},
        "fleet": {"projectRef": {"external": "projects/1"}}, "monitoringConfig": monitoring(false),
    });
    let life = Life::start("GKEMulticloudAttachedCluster", spec).await;
    life.edit(json!({"monitoringConfig": monitoring(true)})).await;
    assert_eq!(life.sent("UpdateAttachedCluster", "updateMask"), ["monitoringConfig.managedPrometheusConfig.enabled"]);
}

#[tokio::test]
async fn a_featurestore_names_the_part_of_its_serving_config() {
    let spec = json!({"location": "north", "onlineServingConfig": {"fixedNodeCount": 1}});
    let life = Life::start("VertexAIFeaturestore", spec).await;
    life.edit(json!({"onlineServingConfig": {"fixedNodeCount": 2}})).await;
    assert_eq!(life.sent("UpdateFeaturestore", "updateMask"), ["onlineServingConfig.fixedNodeCount"]);
}

#[tokio::test]
async fn a_transfer_names_its_new_service_account_in_the_mask() {
    let account = |email: &str| json!({"serviceAccountRef": {"external": email}});
    let life = Life::start("BigQueryDataTransferConfig", account("old@example.com")).await;
    life.edit(account("new@example.com")).await;
    assert_eq!(life.sent("UpdateTransferConfig", "updateMask"), ["serviceAccountName"]);
    assert_eq!(life.sent("UpdateTransferConfig", "serviceAccountName"), ["new@example.com"]);
}

fn text_field() -> Value {
    json!({"type": {"primitiveType": "STRING"}})
}

#[tokio::test]
async fn a_new_field_of_a_tag_template_has_a_method_of_its_own() {
    let life = Life::start("DataCatalogTagTemplate", json!({"location": "north", "fields": {"a": text_field()}})).await;
    life.object.patch(&json!({"spec": {"fields": {"b": text_field()}}})).await.unwrap();
    // The mock does not serve that method, so the object does not get Ready.
    life.cloud()
        .wait_for(|calls| calls.iter().any(|call| call.short_method() == "CreateTagTemplateField"))
        .await
        .unwrap();
    assert!(life.requests("UpdateTagTemplate").is_empty());
}

#[tokio::test]
async fn removing_a_field_of_a_tag_template_blocks() {
    let name = "projects/default/locations/north/tagTemplates/one";
    let resource = json!({"name": name, "fields": {"a": text_field(), "b": text_field()}});
    let spec = json!({"location": "north", "fields": {"a": text_field()}});
    let change = plan::against("DataCatalogTagTemplate", spec, resource).await;
    assert_eq!(change["action"], "blocked");
    assert!(change["reason"].as_str().unwrap().contains("spec.fields lacks \"b\""), "{change}");
}
