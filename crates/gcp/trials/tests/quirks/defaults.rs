//! What Config Connector sends when a manifest leaves it out, and the service has no default for.

use serde_json::json;

use crate::life::Life;
use crate::plan;

#[tokio::test]
async fn a_create_has_the_values_that_manifests_count_on() {
    let fields = json!([{"fieldPath": "a", "order": "ASCENDING"}, {"fieldPath": "b", "order": "ASCENDING"}]);
    for (kind, spec, field, value) in [
        ("FirestoreDatabase", json!({"locationID": "north"}), "type", json!("FIRESTORE_NATIVE")),
        ("FirestoreIndex", json!({"collection": "books", "fields": fields}), "queryScope", json!("COLLECTION")),
        ("RedisInstance", json!({"region": "north", "memorySizeGb": 1}), "tier", json!("BASIC")),
        ("SpannerInstance", json!({"config": "north", "displayName": "Main"}), "nodeCount", json!(1)),
        ("RapidMigrationAssessmentCollector", json!({"location": "north"}), "collectionDays", json!(30)),
    ] {
        assert_eq!(plan::create(kind, spec).await["body"][field], value, "{kind}");
    }
}

#[tokio::test]
async fn a_spanner_instance_with_a_size_gets_no_node() {
    let spec = json!({"config": "north", "displayName": "Main", "processingUnits": 100});
    let body = &plan::create("SpannerInstance", spec).await["body"];
    assert_eq!((body.get("nodeCount"), &body["processingUnits"]), (None, &json!(100)));
}

#[tokio::test]
async fn a_default_is_no_opinion_of_a_resource_that_exists() {
    let resource =
        json!({"name": "projects/default/locations/north/instances/one", "memorySizeGb": 1, "tier": "STANDARD_HA"});
    plan::settled("RedisInstance", json!({"region": "north", "memorySizeGb": 1}), resource).await;
}

#[tokio::test]
async fn an_entitlement_grants_access_to_its_parent() {
    for (field, parent, kind) in [
        ("projectRef", "projects/shop", "Project"),
        ("folderRef", "folders/12", "Folder"),
        ("organizationRef", "organizations/34", "Organization"),
    ] {
        let spec = json!({
            field: {"external": parent}, "location": "global", "maxRequestDuration": "60s",
            "requesterJustificationConfig": {"notMandatory": {}},
            "privilegedAccess": {"gcpIAMAccess": {"roleBindings": [{"role": "roles/viewer"}]}},
        });
        let change = plan::create("PrivilegedAccessManagerEntitlement", spec).await;
        let access = &change["body"]["privilegedAccess"]["gcpIamAccess"];
        assert_eq!(access["resource"], format!("//cloudresourcemanager.googleapis.com/{parent}"));
        assert_eq!(access["resourceType"], format!("cloudresourcemanager.googleapis.com/{kind}"));
    }
}

#[tokio::test]
async fn an_insights_config_watches_its_own_project_and_goes_on_doing_so() {
    let life = Life::start("DevConnectInsightsConfig", json!({"location": "north"})).await;
    assert_eq!(
        life.requests("CreateInsightsConfig")[0]["insightsConfig"]["projects"],
        json!({"projectIds": ["default"]})
    );
    assert!(life.requests("UpdateInsightsConfig").is_empty());
}
