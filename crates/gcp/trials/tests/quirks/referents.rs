//! References by name to Config Connector's objects whose CRDs have no `status.externalRef`.

use serde_json::{Value, json};
use trials::{Kind, Stage, condition};

use crate::plan;

fn object(group: &str, kind: &str, name: &str, spec: &Value) -> Value {
    json!({
        "apiVersion": format!("{group}.cnrm.cloud.google.com/v1beta1"), "kind": kind, "spec": spec,
        "metadata": {"namespace": "default", "name": name, "annotations": {"cnrm.cloud.google.com/project-id": "shop"}},
    })
}

async fn plan_beside(kind: &str, spec: Value, referents: &[Value]) -> Value {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, json!({"apiVersion": "v1", "kind": "List", "items": referents}).to_string()).unwrap();
    let observed = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&observed, "[]").unwrap();
    let [file, observed] = [&file, &observed].map(|file| file.path().to_str().unwrap());
    plan::with_arguments(kind, &spec, &["-f", file, "--observed", observed]).await
}

#[tokio::test]
async fn a_log_bucket_is_named_under_whichever_parent_it_has() {
    for (mut spec, name) in [
        (json!({}), "projects/shop/locations/global/buckets/logs"),
        (json!({"projectRef": {"external": "other"}}), "projects/other/locations/global/buckets/logs"),
        (json!({"folderRef": {"external": "12"}, "resourceID": "audit"}), "folders/12/locations/global/buckets/audit"),
    ] {
        spec["location"] = "global".into();
        let bucket = object("logging", "LoggingLogBucket", "logs", &spec);
        let change = plan_beside("LoggingLink", json!({"loggingLogBucketRef": {"name": "logs"}}), &[bucket]).await;
        assert_eq!(change["resourceName"], format!("{name}/links/one"), "{change}");
    }
}

#[tokio::test]
async fn a_table_is_named_under_an_instance_that_is_named_from_its_spec_too() {
    let instance = object("bigtable", "BigtableInstance", "main", &json!({"resourceID": "live"}));
    for (parent, id) in [(json!({"name": "main"}), "live"), (json!({"external": "spare"}), "spare")] {
        let table = object("bigtable", "BigtableTable", "books", &json!({"instanceRef": parent}));
        let spec = json!({"tableRef": {"name": "books"}});
        let change = plan_beside("BigtableAuthorizedView", spec, &[table, instance.clone()]).await;
        let name = format!("projects/shop/instances/{id}/tables/books/authorizedViews/one");
        assert_eq!(change["resourceName"], name, "{change}");
    }
}

#[tokio::test]
async fn the_manager_waits_until_such_a_referent_is_ready() {
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    let version = json!({"name": "v1beta1", "served": true, "storage": true, "schema": schema});
    let buckets = json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": "logginglogbuckets.logging.cnrm.cloud.google.com"},
        "spec": {
            "group": "logging.cnrm.cloud.google.com", "scope": "Namespaced", "versions": [version],
            "names": {"kind": "LoggingLogBucket", "plural": "logginglogbuckets"},
        },
    });
    let kind = Kind::named("LoggingLogMetric").unwrap();
    let stage = Stage::with_crds(std::slice::from_ref(&kind), &[kind.crd().unwrap(), buckets]).await.unwrap();
    let _manager = stage.manager().unwrap().start().unwrap();
    let bucket = object("logging", "LoggingLogBucket", "logs", &json!({"location": "global"}));
    let bucket = stage.cluster.apply_value(&bucket).await.unwrap();
    let spec = json!({"filter": "x", "loggingLogBucketRef": {"name": "logs"}});
    let metric = stage.cluster.apply_value(&kind.manifest("default", "one", &spec)).await.unwrap();
    metric.wait_for("a wait", |metric| condition(metric, "Ready")["reason"] == "DependencyNotReady").await.unwrap();

    // With no status subresource, this patch makes the second generation.
    let ready =
        json!({"observedGeneration": 2, "conditions": [{"type": "Ready", "status": "True", "reason": "UpToDate"}]});
    bucket.patch(&json!({"status": ready})).await.unwrap();
    metric.wait_for_condition("Ready", "True").await.unwrap();
    let stored = stage.cloud.resource("projects/default/metrics/one").unwrap();
    assert_eq!(stored["bucketName"], "projects/shop/locations/global/buckets/logs");
}
