//! The manager in a cluster that Config Connector has been at work in. Its objects and CRDs here are stand-ins.

use krmgen_testkit::Object;
use serde_json::{Value, json};
use trials::{Kind, Stage, condition};

const DOMAIN: &str = "cnrm.cloud.google.com";
const TOPIC: &str = "projects/default/topics/orders";

fn open_crd(group: &str, kind: &str, scope: &str) -> Value {
    let (group, plural) = (format!("{group}.{DOMAIN}"), format!("{}s", kind.to_lowercase()));
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{group}")},
        "spec": {"group": group, "scope": scope, "names": {"kind": kind, "plural": plural},
            "versions": [{"name": "v1beta1", "served": true, "storage": true, "schema": schema}]}})
}

async fn apply_core(stage: &Stage, kind: &str, spec: Value) -> Object {
    let namespace = kind.ends_with("Context").then_some("default");
    let metadata = json!({"name": format!("{}.core.{DOMAIN}", kind.to_lowercase()), "namespace": namespace});
    let object =
        json!({"apiVersion": format!("core.{DOMAIN}/v1beta1"), "kind": kind, "metadata": metadata, "spec": spec});
    stage.cluster.apply_value(&object).await.unwrap()
}

async fn says(object: &Object, words: &str) {
    let holds = |object: &Value| condition(object, "Ready")["message"].as_str().is_some_and(|it| it.contains(words));
    object.wait_for(words, holds).await.unwrap();
}

#[tokio::test]
async fn a_context_pauses_its_namespace_and_one_that_cannot_be_honoured_blocks_it() {
    let topic = Kind::named("PubSubTopic").unwrap();
    let theirs =
        [open_crd("core", "ConfigConnectorContext", "Namespaced"), open_crd("core", "ConfigConnector", "Cluster")];
    let stage =
        Stage::with_crds(std::slice::from_ref(&topic), &[&theirs[..], &[topic.crd().unwrap()]].concat()).await.unwrap();
    apply_core(&stage, "ConfigConnector", json!({"mode": "namespaced"})).await;
    let account = stage.cluster.manager_account("manager", std::slice::from_ref(&topic.definition)).await.unwrap();
    let _manager = stage.manager().unwrap().account(&account).start().unwrap();
    let object = stage.cluster.apply_value(&topic.manifest("default", "orders", &json!({}))).await.unwrap();
    says(&object, "this namespace has no ConfigConnectorContext").await;

    apply_core(&stage, "ConfigConnectorContext", json!({"googleServiceAccount": "team@shop.iam.gserviceaccount.com"}))
        .await;
    says(&object, "cannot call as Config Connector does").await;
    apply_core(&stage, "ConfigConnectorContext", json!({"actuationMode": "Paused"})).await;
    object.wait_for("the pause", |it| condition(it, "Managed")["reason"] == "Paused").await.unwrap();
    assert!(stage.cloud.calls().is_empty());

    apply_core(&stage, "ConfigConnectorContext", json!({"actuationMode": "Reconciling"})).await;
    object.wait_for_condition("Ready", "True").await.unwrap();
    assert_eq!(stage.writes(), ["CreateTopic"]);
}

#[tokio::test]
async fn what_it_copied_into_a_spec_is_not_enforced_until_a_user_gives_it() {
    let kind = Kind::named("PubSubTopic").unwrap();
    let stage = Stage::start(std::slice::from_ref(&kind)).await.unwrap();
    stage.cloud.put("PubSubTopic", TOPIC, json!({"messageRetentionDuration": "9000s"})).unwrap();
    let object = stage.cluster.apply_value(&kind.manifest("default", "orders", &json!({}))).await.unwrap();
    let patch = ["patch", "pubsubtopic", "orders", "--type=merge", "--field-manager=cnrm-controller-manager", "-p"];
    stage.kubectl(&[&patch[..], &[r#"{"spec": {"messageRetentionDuration": "600s"}}"#]].concat()).await.unwrap();
    let _manager = stage.manager().unwrap().args(["--adoption-policy", "adopt"]).start().unwrap();
    object.wait_for_condition("Ready", "True").await.unwrap();
    object.wait_for_event("NotApplied: Config Connector wrote these").await.unwrap();
    assert_eq!(stage.writes(), [""; 0]);

    object.patch(&json!({"spec": {"messageRetentionDuration": "700s"}})).await.unwrap();
    object.wait_for_condition("Ready", "True").await.unwrap();
    assert_eq!(stage.cloud.resource(TOPIC).unwrap()["messageRetentionDuration"], "700s");
}

#[tokio::test]
async fn a_live_lease_blocks_and_one_that_has_run_out_does_not() {
    let kind = Kind::named("PubSubTopic").unwrap();
    let stage = Stage::start(std::slice::from_ref(&kind)).await.unwrap();
    let labels = json!({"cnrm-lease-holder-id": "other", "cnrm-lease-expiration": "9000000000"});
    stage.cloud.put("PubSubTopic", TOPIC, json!({"labels": labels})).unwrap();
    let _manager = stage.manager().unwrap().args(["--adoption-policy", "adopt"]).start().unwrap();
    let spec = json!({"messageRetentionDuration": "700s"});
    let object = stage.cluster.apply_value(&kind.manifest("default", "orders", &spec)).await.unwrap();
    says(&object, "the Config Connector instance other has a lease").await;
    assert_eq!(stage.writes(), [""; 0]);
    stage.cloud.edit(TOPIC, |topic| topic["labels"]["cnrm-lease-expiration"] = "1000000000".into()).unwrap();
    object.wait_for_condition("Ready", "True").await.unwrap();
    assert_eq!(stage.writes(), ["UpdateTopic"]);
}

#[tokio::test]
async fn an_export_and_a_plan_go_by_the_crd_that_is_installed() {
    let kind = Kind::named("PubSubTopic").unwrap();
    let mut crd = kind.crd().unwrap();
    let fields = &mut crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"];
    fields.as_object_mut().unwrap().remove("projectRef").unwrap();
    let stage = Stage::with_crds(&[kind], &[crd]).await.unwrap();
    stage.cloud.put("PubSubTopic", "projects/acme/topics/orders", json!({})).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    let planned = async |flags: &[&str]| {
        let export = ["export", "PubSubTopic", "projects/acme/topics/orders"];
        std::fs::write(&file, stage.command(&[&export, flags].concat()).await.unwrap().stdout).unwrap();
        let plan = stage.command(&["plan", "--live", "-f", file.path().to_str().unwrap()]).await.unwrap();
        String::from_utf8(plan.stdout).unwrap()
    };
    assert!(planned(&["--no-cluster"]).await.contains("spec.projectRef: is not in the CRD that is installed"));
    assert!(planned(&[]).await.starts_with("~ adopt PubSubTopic default/orders (projects/acme/topics/orders)"));
    stage.kubectl(&["apply", "-f", file.path().to_str().unwrap()]).await.unwrap();
}

#[tokio::test]
async fn migrate_check_says_what_can_move_and_ends_with_the_kinds_to_exclude() {
    let kinds = ["PubSubTopic", "PubSubSubscription"].map(|name| Kind::named(name).unwrap());
    let crds = [kinds[0].crd().unwrap(), kinds[1].crd().unwrap(), open_crd("novel", "NovelThing", "Namespaced")];
    let stage = Stage::with_crds(&kinds, &crds).await.unwrap();
    stage.cloud.put("PubSubTopic", TOPIC, json!({})).unwrap();
    let mut topic = kinds[0].manifest("default", "orders", &json!({}));
    topic["metadata"]["annotations"] = json!({format!("{DOMAIN}/state-into-spec"): "merge"});
    let stray = kinds[1].manifest("default", "stray", &json!({"topicRef": {"name": "missing"}}));
    let novel = json!({"apiVersion": format!("novel.{DOMAIN}/v1beta1"), "kind": "NovelThing",
        "metadata": {"name": "new", "namespace": "default"}});
    for object in [topic, stray, novel] {
        stage.cluster.apply_value(&object).await.unwrap();
    }
    let output = stage.command(&["migrate", "check"]).await.unwrap();
    let expected = "\
! cannot move NovelThing default/new
!   this kind is not built in; --skip-unknown-kinds lets that pass
! cannot move PubSubSubscription default/stray
!   reference PubSubTopic default/missing is not found
  can move PubSubTopic default/orders (projects/default/topics/orders)
#   the annotation cnrm.cloud.google.com/state-into-spec is ignored: nothing is copied into the spec

1 can move as they are, 0 with a write, and 2 cannot move.
All objects of these kinds can move. Give Config Connector this, and restart its manager:

spec:
  experiments:
    resourceSettings:
      mode: exclude
      resources:
      - group: pubsub.cnrm.cloud.google.com
        kind: PubSubTopic
";
    assert_eq!((output.status.code(), &*String::from_utf8(output.stdout).unwrap()), (Some(2), expected));
    assert_eq!(stage.writes(), [""; 0]);
}
