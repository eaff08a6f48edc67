//! The operator, on a real API server.

use krmgen_testkit::{Cluster, Manager};
use serde_json::json;

const CRD: &str = include_str!("../src/api/census/crd.generated.yaml");
const OBJECTS: &str = "
{apiVersion: v1, kind: Namespace, metadata: {name: town}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: big, namespace: town}, data: {a: one, b: two}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: small, namespace: town}, data: {a: one}}
---
{apiVersion: census.example.com/v1alpha1, kind: Census, metadata: {name: today, namespace: town}}
";

#[tokio::test]
async fn the_first_status_write_is_accepted() {
    let cluster = Cluster::start().await.unwrap();
    cluster.install_crds(&[krmgen_yaml::parse(CRD).unwrap().remove(0).value]).await.unwrap();
    let census = cluster.apply(OBJECTS).await.unwrap().pop().unwrap();

    // The operator reads no arguments, and finds its cluster through `KUBECONFIG`.
    let mut operator = Manager::start(env!("CARGO_BIN_EXE_census-operator"), &cluster, "").unwrap();
    operator.wait_for_log("pass: wrote").await.unwrap();
    assert_eq!(operator.log().lines().next(), Some("pass: wrote the status of today"));

    let stored = census.get().await.unwrap().unwrap();
    assert_eq!(stored["status"], json!({"configMaps": 2, "largest": "big"}));
    assert_eq!(stored.get("spec"), None);
}
