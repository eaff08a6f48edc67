//! Turns in the life of particular kinds that need a running manager. An object's project is its namespace's name.

use krmgen_testkit::Object;
use serde_json::{Value, json};
use trials::{Kind, Stage, condition};

const RING: &str = "projects/default/locations/north/keyRings/main";

async fn apply(stage: &Stage, kind: &Kind, name: &str, spec: Value) -> Object {
    stage.cluster.apply_value(&kind.manifest("default", name, &spec)).await.unwrap()
}

async fn given(stage: &Stage, kind: &Kind, name: &str, spec: Value) -> Object {
    let object = apply(stage, kind, name, spec).await;
    object.wait_for_condition("Ready", "True").await.unwrap();
    object
}

#[tokio::test]
async fn a_message_in_status_can_become_empty_and_a_deleted_key_says_that_its_versions_are_kept() {
    let kind = Kind::named("KMSCryptoKey").unwrap();
    let stage = Stage::start(std::slice::from_ref(&kind)).await.unwrap();
    let _manager = stage.manager().unwrap().args(["--resync", "100ms"]).start().unwrap();
    let key = given(&stage, &kind, "disks", json!({"keyRingRef": {"external": RING}})).await;
    for primary in [json!({"state": "ENABLED"}), json!({}), json!({"state": "DISABLED"})] {
        stage.cloud.edit(&format!("{RING}/cryptoKeys/disks"), |key| key["primary"] = primary.clone()).unwrap();
        key.wait_for("its primary", |key| key["status"]["observedState"]["primary"] == primary).await.unwrap();
    }
    key.delete().await.unwrap();
    let kept = "Deleted: Successfully deleted; the resource is kept, since it is destroyed only with the annotation";
    key.wait_for_event(kept).await.unwrap();
    assert_eq!(stage.writes(), ["CreateCryptoKey"]);
}

#[tokio::test]
async fn a_reference_resolves_on_a_crd_with_no_external_ref_whoever_made_the_referent_ready() {
    let kinds = ["PubSubTopic", "PubSubSubscription"].map(|name| Kind::named(name).unwrap());
    let mut crds = kinds.each_ref().map(|kind| kind.crd().unwrap());
    let status = &mut crds[0]["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["status"];
    status["properties"].as_object_mut().unwrap().remove("externalRef").unwrap();
    let stage = Stage::with_crds(&kinds, &crds).await.unwrap();

    let mut theirs = kinds[0].manifest("default", "theirs", &json!({"resourceID": "old"}));
    theirs["metadata"]["annotations"] = json!({"cnrm.cloud.google.com/mode": "pause"});
    stage.cluster.apply_value(&theirs).await.unwrap();
    let ready = json!({"status": {"observedGeneration": 1, "conditions": [{"type": "Ready", "status": "True", "reason": "UpToDate"}]}});
    let patch = ["patch", "pubsubtopic", "theirs", "--subresource=status", "--type=merge", "-p", &ready.to_string()];
    stage.kubectl(&patch).await.unwrap();

    let _manager = stage.manager().unwrap().start().unwrap();
    given(&stage, &kinds[0], "ours", json!({})).await;
    for (topic, id) in [("ours", "ours"), ("theirs", "old")] {
        given(&stage, &kinds[1], topic, json!({"topicRef": {"name": topic}})).await;
        let subscription = stage.cloud.resource(&format!("projects/default/subscriptions/{topic}")).unwrap();
        assert_eq!(subscription["topic"], format!("projects/default/topics/{id}"));
    }
}

#[tokio::test]
async fn an_edit_of_a_schema_is_a_new_revision() {
    let kind = Kind::named("PubSubSchema").unwrap();
    let stage = Stage::start(std::slice::from_ref(&kind)).await.unwrap();
    let _manager = stage.manager().unwrap().start().unwrap();
    for definition in ["first", "second"] {
        given(&stage, &kind, "events", json!({"type": "AVRO", "definition": definition})).await;
    }
    assert_eq!(stage.writes(), ["CreateSchema", "CommitSchema"]);
    assert_eq!(stage.cloud.resource("projects/default/schemas/events").unwrap()["definition"], "second");
}

#[tokio::test]
async fn a_secondary_instance_waits_to_go_with_its_cluster() {
    let kind = Kind::named("AlloyDBInstance").unwrap();
    let stage = Stage::start(std::slice::from_ref(&kind)).await.unwrap();
    let cluster = "projects/default/locations/north/clusters/main";
    let name = format!("{cluster}/instances/standby");
    stage.cloud.put("AlloyDBInstance", &name, json!({"instanceType": "SECONDARY"})).unwrap();
    let _manager = stage.manager().unwrap().args(["--deletion-policy", "delete"]).start().unwrap();
    let instance = given(&stage, &kind, "standby", json!({"clusterRef": {"external": cluster}})).await;
    instance.delete().await.unwrap();
    let says_why = |object: &Value| {
        condition(object, "Ready")["message"].as_str().is_some_and(|text| text.contains("goes only with its cluster"))
    };
    instance.wait_for("the reason", says_why).await.unwrap();
    stage.cloud.remove(&name).unwrap();
    instance.wait_until_gone().await.unwrap();
    assert!(stage.cloud.calls().iter().all(|call| !call.write || call.code == krmgen_mock::Code::NotFound));
}
