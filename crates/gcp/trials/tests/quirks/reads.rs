//! Reads that do not show what was written.

use krmgen_kind::call::Code;
use krmgen_mock::Fault;
use serde_json::json;
use trials::Kind;

use crate::life::Life;
use crate::plan;

#[tokio::test]
async fn a_redis_cluster_hides_its_networks() {
    let networks = json!([{"networkRef": {"external": "projects/default/global/networks/main"}}]);
    let spec = json!({"location": "north", "shardCount": 3, "pscConfigs": networks});
    let resource = json!({"name": "projects/default/locations/north/clusters/one", "shardCount": 3});
    plan::settled("RedisCluster", spec, resource).await;
}

#[tokio::test]
async fn the_rules_of_an_automation_come_back_in_any_order() {
    let pipeline = "projects/default/locations/north/deliveryPipelines/main";
    let [promote, advance] = [json!({"promoteReleaseRule": {"id": "a"}}), json!({"advanceRolloutRule": {"id": "b"}})];
    let spec = json!({
        "location": "north", "deliveryPipelineRef": {"external": pipeline}, "selector": {},
        "serviceAccountRef": {"external": "robot@example.com"}, "rules": [promote, advance],
    });
    let resource = json!({
        "name": format!("{pipeline}/automations/one"), "selector": {},
        "serviceAccount": "robot@example.com", "rules": [advance, promote],
    });
    plan::settled("CloudDeployAutomation", spec, resource).await;
}

#[tokio::test]
async fn a_pool_comes_back_under_the_number_of_its_project() {
    let pool = |project: &str| format!("projects/{project}/locations/north/caPools/main");
    let spec = json!({
        "location": "north", "keyAlgorithm": "RSA_2048", "lifetime": "86400s", "rotationWindowPercentage": 50,
        "certificateAuthorityConfig": {"certificateAuthorityServiceConfig": {"caPoolRef": {"external": pool("default")}}},
    });
    let resource = json!({
        "name": "projects/default/locations/north/certificateIssuanceConfigs/one",
        "keyAlgorithm": "RSA_2048", "lifetime": "86400s", "rotationWindowPercentage": 50,
        "certificateAuthorityConfig": {"certificateAuthorityServiceConfig": {"caPool": pool("123456789012")}},
    });
    plan::settled("CertificateManagerCertificateIssuanceConfig", spec, resource).await;
}

#[tokio::test]
async fn a_language_code_comes_back_in_its_usual_case() {
    let resource = json!({
        "name": "projects/default/locations/global/recognizers/one",
        "defaultRecognitionConfig": {"languageCodes": ["en-US"]},
    });
    let spec = |code: &str| json!({"location": "global", "defaultRecognitionConfig": {"languageCodes": [code]}});
    plan::settled("SpeechRecognizer", spec("en-us"), resource.clone()).await;
    assert_eq!(plan::against("SpeechRecognizer", spec("en-gb"), resource).await["action"], "update");
}

#[tokio::test]
async fn a_firestore_database_is_created_once_although_reads_lag() {
    // The waits between so many reads outlast the grace that other kinds have.
    let lag = Fault { stale_reads: Some(7), ..Fault::once("CreateDatabase") };
    let life = Life::with_faults("FirestoreDatabase", json!({"locationID": "north"}), vec![lag]).await;
    assert_eq!(life.sent("CreateDatabase", "databaseId"), ["one"]);
}

#[tokio::test]
async fn an_internal_error_means_that_a_conversation_is_absent_only_if_it_is_not_listed() {
    const KIND: &str = "DiscoveryEngineConversation";
    let store = "projects/default/locations/global/collections/main/dataStores/books";
    let spec = json!({"location": "global", "dataStoreRef": {"external": store}});
    let cloud = trials::mock(&[Kind::named(KIND).unwrap()]).await.unwrap();
    cloud.set_faults(vec![Fault { code: Some(Code::Internal), ..Fault::on("GetConversation") }]).unwrap();
    let arguments = ["--endpoint", &cloud.url()];
    assert_eq!(plan::with_arguments(KIND, &spec, &arguments).await["action"], "create");

    cloud.put(KIND, &format!("{store}/conversations/one"), json!({})).unwrap();
    let change = plan::with_arguments(KIND, &spec, &arguments).await;
    assert_eq!(change["action"], "blocked");
    assert!(change["reason"].as_str().unwrap().contains("INTERNAL"), "{change}");
}
