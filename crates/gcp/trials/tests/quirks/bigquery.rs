//! BigQuery's etag header, and its Lists of stubs.

use std::process::Command;

use serde_json::json;
use trials::manager_binary;

use crate::life::Life;

const DATASET: &str = "projects/default/datasets/one";

#[tokio::test]
async fn an_update_has_the_etag_of_its_read_in_a_header() {
    let life = Life::start("BigQueryDataset", json!({"description": "old"})).await;
    let etag = life.cloud().resource(DATASET).unwrap()["etag"].as_str().unwrap().to_owned();
    life.edit(json!({"description": "new"})).await;
    let guarded =
        life.cloud().calls().into_iter().filter_map(|call| Some((call.short_method().to_owned(), call.if_match?)));
    assert_eq!(guarded.collect::<Vec<_>>(), [("PatchDataset".to_owned(), etag)]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_list_of_stubs_gives_the_names_and_a_get_the_rest() {
    let life = Life::start("BigQueryDataset", json!({"description": "not in a stub"})).await;
    let arguments = [
        "export",
        "--no-cluster",
        "BigQueryDataset",
        "--parent",
        "projects/default",
        "--endpoint",
        &life.cloud().url(),
    ];
    let output = Command::new(manager_binary().unwrap()).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert!(String::from_utf8_lossy(&output.stdout).contains("description: not in a stub"));
}
