//! Deletes that need a flag or another step.

use krmgen_kind::call::Code;
use krmgen_mock::Fault;
use serde_json::{Value, json};

use crate::life::Life;

#[tokio::test]
async fn an_app_profile_ignores_warnings_when_asked_to_and_always_on_delete() {
    let spec =
        json!({"instanceRef": {"external": "projects/default/instances/main"}, "multiClusterRoutingUseAny": true});
    let life = Life::start("BigtableAppProfile", spec).await;
    let annotate =
        |value: Value| json!({"metadata": {"annotations": {"cnrm.cloud.google.com/ignore-warnings": value}}});
    life.edit(json!({"description": "plain"})).await;
    life.object.patch(&annotate("true".into())).await.unwrap();
    life.edit(json!({"description": "by annotation"})).await;
    life.object.patch(&annotate(Value::Null)).await.unwrap();
    life.edit(json!({"description": "by spec", "ignoreWarnings": true})).await;
    life.edit(json!({"ignoreWarnings": null})).await;
    life.delete().await;
    assert_eq!(life.sent("CreateAppProfile", "ignoreWarnings"), [Value::Null]);
    assert_eq!(life.sent("UpdateAppProfile", "ignoreWarnings"), [Value::Null, true.into(), true.into()]);
    assert_eq!(life.sent("DeleteAppProfile", "ignoreWarnings"), [true]);
}

#[tokio::test]
async fn a_tag_template_is_deleted_with_force() {
    let spec = json!({"location": "north", "fields": {"title": {"type": {"primitiveType": "STRING"}}}});
    let life = Life::start("DataCatalogTagTemplate", spec).await;
    life.delete().await;
    assert_eq!(life.sent("DeleteTagTemplate", "force"), [true]);
}

#[tokio::test]
async fn a_pipeline_that_runs_is_cancelled_and_then_deleted() {
    let training =
        json!({"location": "north", "displayName": "a", "trainingTaskDefinition": "b", "trainingTaskInputs": "c"});
    for (noun, spec) in [("PipelineJob", json!({"location": "north"})), ("TrainingPipeline", training)] {
        let [delete, cancel] = ["Delete", "Cancel"].map(|verb| format!("{verb}{noun}"));
        let running = Fault { code: Some(Code::FailedPrecondition), ..Fault::once(&delete) };
        let life = Life::with_faults(&format!("VertexAI{noun}"), spec, vec![running]).await;
        life.delete().await;
        let calls = life.cloud().calls();
        let methods = calls.iter().map(krmgen_mock::Call::short_method);
        let steps: Vec<_> = methods.filter(|method| *method == delete || *method == cancel).collect();
        assert_eq!(steps, [&delete, &cancel, &delete]);
    }
}

#[tokio::test]
async fn a_firestore_field_is_reset_once() {
    let database = json!({"external": "projects/default/databases/main"});
    let spec = json!({"databaseRef": database, "collectionGroup": "books", "ttlConfig": {"enabled": true}});
    let life = Life::start("FirestoreField", spec).await;
    life.cloud().take_calls();
    life.delete().await;
    let field = json!({"name": "projects/default/databases/main/collectionGroups/books/fields/one"});
    assert_eq!(life.requests("UpdateField"), [json!({"field": field, "updateMask": "indexConfig,ttlConfig"})]);
}
