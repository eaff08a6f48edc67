//! Ids and parents that are not in the usual form.

use serde_json::json;

use crate::life::Life;
use crate::plan;

#[tokio::test]
async fn a_log_metric_has_its_bare_id_in_the_body_and_an_escaped_one_in_its_name() {
    let change = plan::create("LoggingLogMetric", json!({"resourceID": "nginx/requests", "filter": "x"})).await;
    assert_eq!(change["resourceName"], "projects/default/metrics/nginx%2Frequests");
    assert_eq!(change["body"]["name"], "nginx/requests");
}

#[tokio::test]
async fn a_log_metric_with_a_slash_is_found_again_updated_and_deleted() {
    let life = Life::start("LoggingLogMetric", json!({"resourceID": "nginx/requests", "filter": "x"})).await;
    life.edit(json!({"filter": "y"})).await;
    life.delete().await;
    assert_eq!(life.sent("CreateLogMetric", "metric"), [json!({"name": "nginx/requests", "filter": "x"})]);
    assert_eq!(life.requests("UpdateLogMetric")[0]["metric"]["name"], "nginx/requests");
    for method in ["UpdateLogMetric", "DeleteLogMetric"] {
        assert_eq!(life.sent(method, "metricName"), ["projects/default/metrics/nginx%2Frequests"]);
    }
}

#[tokio::test]
async fn a_log_exclusion_has_its_bare_id_in_the_body() {
    let change = plan::create("LoggingLogExclusion", json!({"filter": "x"})).await;
    assert_eq!(change["resourceName"], "projects/default/exclusions/one");
    assert_eq!(change["body"]["name"], "one");
}

#[tokio::test]
async fn a_storage_folder_may_be_nested_and_ends_in_a_slash() {
    let spec = json!({"storagebucketRef": {"external": "library"}, "resourceID": "books/novels"});
    let life = Life::start("StorageFolder", spec).await;
    life.delete().await;
    assert_eq!(life.sent("CreateFolder", "parent"), ["projects/_/buckets/library"]);
    assert_eq!(life.sent("CreateFolder", "folderId"), ["books/novels/"]);
    assert_eq!(life.sent("DeleteFolder", "name"), ["projects/_/buckets/library/folders/books/novels/"]);
}

#[tokio::test]
async fn a_fleet_is_created_under_its_location() {
    let life = Life::start("GKEHubFleet", json!({})).await;
    assert_eq!(life.sent("CreateFleet", "parent"), ["projects/default/locations/global"]);
}
