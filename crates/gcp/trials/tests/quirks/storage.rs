//! Storage's JSON API, and the org policies of Resource Manager v1. Both are imported.

use krmgen_kind::call::Code;
use krmgen_mock::Fault;
use serde_json::{Value, json};
use trials::condition;

use crate::life::Life;
use crate::plan;

#[tokio::test]
async fn a_bucket_is_settled_in_the_spelling_of_the_service() {
    let rules = |conditions: [Value; 3]| conditions.map(|it| json!({"action": {"type": "Delete"}, "condition": it}));
    let spec = json!({
        "location": "europe-west1", "storageClass": "standard", "bucketPolicyOnly": false, "uniformBucketLevelAccess": true,
        "lifecycleRule": rules([json!({"withState": "LIVE"}), json!({"withState": "ARCHIVED"}), json!({"withState": "ANY", "age": 0})]),
    });
    let mut bucket = json!({
        "name": "one", "location": "EUROPE-WEST1", "storageClass": "STANDARD",
        "iamConfiguration": {"bucketPolicyOnly": {"enabled": true}, "uniformBucketLevelAccess": {"enabled": true}},
        "lifecycle": {"rule": rules([json!({"isLive": true}), json!({"isLive": false}), json!({"age": 0})])},
    });
    let mut sent = plan::create("StorageBucket", spec.clone()).await["body"].take();
    bucket["labels"] = sent["labels"].clone();
    assert_eq!(sent.take(), bucket);

    bucket["name"] = "projects/default/buckets/one".into();
    plan::settled("StorageBucket", spec, bucket).await;
}

#[tokio::test]
async fn a_bucket_with_objects_waits_for_force_destroy() {
    let not_empty = Fault { code: Some(Code::Aborted), count: None, ..Fault::once("DeleteBucket") };
    let life = Life::with_faults("StorageBucket", json!({}), vec![not_empty]).await;
    let says = |words: &'static str| {
        move |object: &Value| condition(object, "Ready")["message"].as_str().is_some_and(|text| text.contains(words))
    };
    life.object.delete().await.unwrap();
    life.object.wait_for("the remedy", says("set the annotation force-destroy")).await.unwrap();
    assert_eq!(life.requests("ListObjects").len(), 0);

    let force = json!({"metadata": {"annotations": {"cnrm.cloud.google.com/force-destroy": "true"}}});
    life.object.patch(&force).await.unwrap();
    // The mock has no objects, so this is as far as it goes.
    life.object.wait_for("a list of the objects", says("UNIMPLEMENTED")).await.unwrap();
}

#[tokio::test]
async fn an_org_policy_goes_from_a_list_to_all_and_back() {
    let spec = json!({
        "constraint": "compute.trustedImageProjects", "organizationRef": {"external": "12"},
        "listPolicy": {"allow": {"values": ["projects/images"]}},
    });
    let life = Life::start("ResourceManagerPolicy", spec).await;
    life.edit(json!({"listPolicy": {"allow": null, "deny": {"all": true}}})).await;
    life.edit(json!({"listPolicy": {"deny": {"all": false, "values": ["projects/old"]}}})).await;
    life.edit(json!({"listPolicy": {"deny": null, "allow": {"all": true}}})).await;
    life.edit(json!({"listPolicy": {"allow": {"all": null, "values": ["projects/new"]}}})).await;
    life.edit(json!({"listPolicy": null, "restorePolicy": {"default": true}})).await;
    life.delete().await;

    let sent = life.sent("SetOrgPolicy", "policy");
    let lists = [
        json!({"allowedValues": ["projects/images"]}),
        json!({"allValues": "DENY"}),
        json!({"deniedValues": ["projects/old"]}),
        json!({"allValues": "ALLOW"}),
        json!({"allowedValues": ["projects/new"]}),
        Value::Null,
    ];
    assert_eq!(sent.iter().map(|policy| policy["listPolicy"].clone()).collect::<Vec<_>>(), lists);
    assert_eq!(sent[5]["restoreDefault"], json!({}));
    assert_eq!(life.sent("ClearOrgPolicy", "resource"), ["organizations/12"]);
    assert_eq!(life.sent("ClearOrgPolicy", "constraint"), ["constraints/compute.trustedImageProjects"]);
}

#[tokio::test]
async fn an_org_policy_drops_the_rivals_that_someone_else_has_set() {
    const NAME: &str = "projects/default/constraints/gcp.resourceLocations";
    let spec = json!({"constraint": "gcp.resourceLocations", "listPolicy": {"allow": {"values": ["in:eu-locations"]}}});
    let life = Life::start("ResourceManagerPolicy", spec).await;
    let cases = [
        (json!({"restoreDefault": {}}), json!({"values": ["a"]}), json!({"allowedValues": ["a"]})),
        (json!({"listPolicy": {"allValues": "DENY"}}), json!({"values": ["b"]}), json!({"allowedValues": ["b"]})),
        (json!({"listPolicy": {"deniedValues": ["c"]}}), json!({"all": true}), json!({"allValues": "ALLOW"})),
    ];
    for (outside, allow, sent) in cases {
        life.cloud().put("ResourceManagerPolicy", NAME, outside).unwrap();
        life.edit(json!({"listPolicy": {"allow": allow}})).await;
        let policy = life.sent("SetOrgPolicy", "policy").pop().unwrap();
        assert_eq!([&policy["listPolicy"], &policy["restoreDefault"]], [&sent, &Value::Null]);
    }
}

#[tokio::test]
async fn an_org_policy_needs_exactly_one_form() {
    let none = json!({"constraint": "a", "restorePolicy": {"default": false}});
    let two = json!({"constraint": "a", "restorePolicy": {"default": true}, "booleanPolicy": {"enforced": true}});
    let nothing = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&nothing, "[]").unwrap();
    for spec in [none, two] {
        let change =
            plan::with_arguments("ResourceManagerPolicy", &spec, &["--observed", nothing.path().to_str().unwrap()])
                .await;
        assert_eq!(change["action"], "blocked", "{change}");
        assert!(change.to_string().contains("give exactly one of"), "{change}");
    }
}
