//! Types that write more than their CRD declares.

use krmgen_component::{Health, Object, Reason, Workload};
use serde_json::json;

use crate::scaffolded::store::Wrapper;
use crate::stage::{INVENTORY, Stage, component};
use crate::store::Store;

#[tokio::test]
async fn a_nested_empty_status_that_the_server_refuses_applies_through_a_component() {
    let stage = Stage::new("trimmed").await;
    let store = Store::new(stage.namespace);
    let refusal = stage.cluster.apply_value(&store.to_json().unwrap()).await.err().unwrap().to_string();
    assert!(refusal.contains(".spec.claim.status: field not declared in schema"), "{refusal}");

    let outcome = stage.run(component().resource(Wrapper::wrap(store.clone()))).await;
    assert_eq!(outcome.reason, Reason::Health(Health::Creating));
    let spec = json!({"replicas": 3, "volumePolicy": "Delete", "metrics": {}, "claim": {"size": "1Gi"}});
    assert_eq!(stage.get(&store).await.unwrap()["spec"], spec);
}

#[tokio::test]
async fn an_undeclared_field_with_a_value_is_an_error_with_its_path() {
    let stage = Stage::new("untrimmed").await;
    let mut store = Store::new(stage.namespace);
    store.spec.claim.status.insert("phase".to_owned(), "Bound".to_owned());
    let said = stage.says(component().resource(Wrapper::wrap(store))).await;
    assert!(said.starts_with("Error: Store untrimmed/data: its CRD does not declare spec.claim.status;"), "{said}");
    assert_eq!(stage.take_writes(), [INVENTORY, "PATCH apps/app/status"]);

    let mut pass = stage.reconciler.pass(&stage.owner).await.unwrap().unwrap();
    pass.set_status("adress", "here");
    assert!(pass.finish().await.unwrap_err().to_string().contains("does not declare status.adress"));
}
