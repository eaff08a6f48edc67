//! Projects, keys, secret versions and their like: what their hooks do, and what they refuse.

use std::time::SystemTime;

use krmgen_mock::{Call, Code, Fault};
use krmgen_testkit::{Manager, Object};
use serde_json::{Value, json};
use trials::{Kind, Stage, condition};

const SECRET: &str = "projects/default/secrets/token";

struct Trial {
    stage: Stage,
    _manager: Manager,
}

impl Trial {
    async fn start(kinds: &[&str], arguments: &[&str]) -> Self {
        let kinds: Vec<_> = kinds.iter().map(|name| Kind::named(name).unwrap()).collect();
        let stage = Stage::start(&kinds).await.unwrap();
        Self { _manager: stage.manager().unwrap().args(arguments).start().unwrap(), stage }
    }

    async fn apply(&self, kind: &str, name: &str, spec: Value) -> Object {
        self.stage.cluster.apply_value(&Kind::named(kind).unwrap().manifest("default", name, &spec)).await.unwrap()
    }

    async fn given(&self, kind: &str, name: &str, spec: Value) -> Object {
        let object = self.apply(kind, name, spec).await;
        object.wait_for_condition("Ready", "True").await.unwrap();
        object
    }

    fn writes(&self) -> Vec<Call> {
        self.stage.cloud.take_calls().into_iter().filter(|call| call.write).collect()
    }

    fn methods(&self) -> Vec<String> {
        self.writes().iter().map(|call| call.short_method().to_owned()).collect()
    }
}

async fn says(object: &Object, words: &str) {
    let holds = |object: &Value| condition(object, "Ready")["message"].as_str().is_some_and(|it| it.contains(words));
    object.wait_for(words, holds).await.unwrap();
}

async fn remove(object: &Object) {
    object.delete().await.unwrap();
    object.wait_until_gone().await.unwrap();
}

#[tokio::test]
async fn each_child_waits_for_its_parent_and_billing_goes_to_its_own_host() {
    let trial = Trial::start(&["Folder", "Project", "Service"], &["--transport", "rest"]).await;
    trial.stage.cloud.hold_operations();
    trial.apply("Folder", "team", json!({"displayName": "Team", "organizationRef": {"external": "1"}})).await;
    let spec = json!({"name": "Shop", "folderRef": {"name": "team"}, "billingAccountRef": {"external": "A-B"}});
    let project = trial.apply("Project", "shop", spec).await;
    let service = trial.apply("Service", "dns.googleapis.com", json!({"projectRef": {"name": "shop"}})).await;
    says(&project, "Folder default/team is not ready").await;
    says(&service, "Project default/shop is not ready").await;

    trial.stage.cloud.release_operations();
    service.wait_for_condition("Ready", "True").await.unwrap();
    let writes = trial.writes();
    let methods: Vec<_> = writes.iter().map(Call::short_method).collect();
    assert_eq!(methods, ["CreateFolder", "CreateProject", "UpdateProjectBillingInfo", "EnableService"]);
    assert_eq!(writes[1].request["project"]["parent"].as_str(), writes[0].name.as_deref());
    assert_eq!(writes[2].host.as_deref(), Some("cloudbilling.googleapis.com"));
}

const NETWORK: &str = "projects/shop/global/networks/default";

/// A project `shop` that asks for no default network. The service has made one at `created`.
async fn without_default_network(created: &str) -> (Trial, Object) {
    let trial = Trial::start(&["Project", "Service", "ComputeNetwork", "ComputeFirewall"], &[]).await;
    let cloud = &trial.stage.cloud;
    cloud.put("ComputeNetwork", NETWORK, json!({"creationTimestamp": created})).unwrap();
    for (rule, network) in [("default-allow-ssh", NETWORK), ("default-allow-web", "projects/shop/global/networks/own")]
    {
        let name = format!("projects/shop/global/firewalls/{rule}");
        cloud.put("ComputeFirewall", &name, json!({"network": network})).unwrap();
    }
    let mut manifest = Kind::named("Project").unwrap().manifest("default", "shop", &json!({"name": "Shop"}));
    manifest["metadata"]["annotations"] = json!({"cnrm.cloud.google.com/auto-create-network": "false"});
    let project = trial.stage.cluster.apply_value(&manifest).await.unwrap();
    (trial, project)
}

#[tokio::test]
async fn a_new_project_loses_its_default_network_once() {
    let (trial, project) = without_default_network(&prost_types::Timestamp::from(SystemTime::now()).to_string()).await;
    project.wait_for_condition("Ready", "True").await.unwrap();
    // A step that is still under way refuses its repeat.
    let taken = trial.writes().into_iter().filter(|call| call.code == Code::Ok);
    let written: Vec<_> = taken.map(|call| call.name.unwrap()).collect();
    let rule = "projects/shop/global/firewalls/default-allow-ssh";
    assert_eq!(written, ["projects/shop", "projects/shop/services/compute.googleapis.com", rule, NETWORK]);

    trial.stage.cloud.put("ComputeNetwork", NETWORK, json!({})).unwrap();
    project.patch(&json!({"spec": {"name": "Store"}})).await.unwrap();
    let is_settled = |it: &Value| it["status"]["observedGeneration"] == 2 && condition(it, "Ready")["status"] == "True";
    project.wait_for("the edit", is_settled).await.unwrap();
    assert_eq!(trial.methods(), ["UpdateProject"]);
}

#[tokio::test]
async fn a_default_network_that_has_been_there_for_long_is_left() {
    let (trial, project) = without_default_network("2020-01-01T00:00:00.000-08:00").await;
    says(&project, "may be in use").await;
    assert_eq!(trial.methods(), ["CreateProject", "EnableService"]);
}

#[tokio::test]
async fn a_project_whose_delete_is_denied_keeps_its_object() {
    let trial = Trial::start(&["Project"], &[]).await;
    let project = trial.given("Project", "shop", json!({"name": "Shop"})).await;
    let message = Some("denied, or it may not exist".into());
    let denied = Fault { code: Some(Code::PermissionDenied), message, count: None, ..Fault::once("DeleteProject") };
    trial.stage.cloud.set_faults([denied]).unwrap();
    project.delete().await.unwrap();
    says(&project, "Delete call failed: PERMISSION_DENIED").await;
}

#[tokio::test]
async fn a_key_lies_in_the_project_of_its_account_is_never_made_twice_and_stays_out_of_status() {
    let trial = Trial::start(&["IAMServiceAccountKey"], &["--resync", "100ms"]).await;
    let spec = json!({"serviceAccountRef": {"external": "robot@other.iam.gserviceaccount.com"}});
    let key = trial.given("IAMServiceAccountKey", "one", spec.clone()).await;
    let name = key.get().await.unwrap().unwrap()["status"]["name"].as_str().unwrap().to_owned();
    assert!(name.starts_with("projects/other/serviceAccounts/robot@other.iam.gserviceaccount.com/keys/"), "{name}");
    let both = |key: &mut Value| (key["privateKeyData"], key["publicKeyData"]) = ("aHVzaA==".into(), "b3Blbg==".into());
    trial.stage.cloud.edit(&name, both).unwrap();
    let shown = key.wait_for("its public key", |key| key["status"]["publicKey"] == "b3Blbg==").await.unwrap();
    assert!(!shown.to_string().contains("aHVzaA=="));

    trial.stage.cloud.remove(&name).unwrap();
    says(&key, "does not exist, and only the service can assign that id").await;
    let lost = Fault { code: Some(Code::Internal), after_commit: true, ..Fault::once("CreateServiceAccountKey") };
    trial.stage.cloud.set_faults([lost]).unwrap();
    says(&trial.apply("IAMServiceAccountKey", "two", spec).await, "an earlier create may have succeeded").await;
    assert_eq!(trial.methods(), ["CreateServiceAccountKey", "CreateServiceAccountKey"]);
}

#[tokio::test]
async fn a_version_is_decoded_and_goes_as_its_deletion_policy_says() {
    let trial = Trial::start(&["SecretManagerSecretVersion"], &[]).await;
    let spec = |policy: &str| {
        let data = json!({"value": "aHVzaA=="});
        json!({"secretRef": {"external": SECRET}, "secretData": data, "isSecretDataBase64": true, "deletionPolicy": policy})
    };
    for (policy, expected) in
        [("DELETE", &["DestroySecretVersion"][..]), ("DISABLE", &["DisableSecretVersion"]), ("ABANDON", &[])]
    {
        let version = trial.given("SecretManagerSecretVersion", "one", spec(policy)).await;
        assert_eq!(trial.writes()[0].request["payload"]["data"], "aHVzaA==");
        remove(&version).await;
        assert_eq!(trial.methods(), expected);
    }
    let misspelt = trial.apply("SecretManagerSecretVersion", "one", spec("abandon")).await;
    says(&misspelt, "spec.deletionPolicy must be DELETE, DISABLE or ABANDON").await;
}

#[tokio::test]
async fn a_version_does_not_wait_for_a_secret_whose_alias_waits_for_it() {
    let trial = Trial::start(&["SecretManagerSecret", "SecretManagerSecretVersion"], &[]).await;
    let refused = Fault { code: Some(Code::InvalidArgument), count: None, ..Fault::once("UpdateSecret") };
    trial.stage.cloud.set_faults([refused]).unwrap();
    let spec = json!({"replication": {"automatic": true}, "versionAliases": {"live": "1"}});
    says(&trial.apply("SecretManagerSecret", "token", spec).await, "INVALID_ARGUMENT").await;
    let spec = json!({"secretRef": {"name": "token"}, "secretData": {"value": "hush"}});
    trial.given("SecretManagerSecretVersion", "one", spec).await;
}

#[tokio::test]
async fn a_new_credential_of_a_channel_is_sent_with_the_other_labels() {
    let trial = Trial::start(&["MonitoringNotificationChannel"], &[]).await;
    for password in ["first", "second"] {
        let spec =
            json!({"type": "hook", "labels": {"url": "u"}, "sensitiveLabels": {"password": {"value": password}}});
        trial.given("MonitoringNotificationChannel", "pager", spec).await;
    }
    let writes = trial.writes();
    assert_eq!((writes.len(), &writes[1].request["updateMask"]), (2, &json!("labels")));
    assert_eq!(writes[1].request["notificationChannel"]["labels"], json!({"url": "u", "password": "second"}));
}

#[tokio::test]
async fn statements_that_the_service_has_seen_are_followed_under_their_first_operation() {
    let trial = Trial::start(&["SpannerDatabase"], &[]).await;
    trial
        .stage
        .cloud
        .set_faults([Fault { code: Some(Code::AlreadyExists), ..Fault::once("UpdateDatabaseDdl") }])
        .unwrap();
    trial
        .apply("SpannerDatabase", "shop", json!({"instanceRef": {"external": "main"}, "ddl": ["CREATE TABLE t"]}))
        .await;
    let polls_it = |call: &Call| call.request["name"].as_str().is_some_and(|name| name.contains("/operations/krmgen_"));
    trial.stage.cloud.wait_for(|calls| calls.iter().any(polls_it)).await.unwrap();
    let calls = trial.stage.cloud.calls();
    let id = calls.iter().find_map(|call| call.request["operationId"].as_str()).unwrap();
    let polled = &calls.iter().find(|call| polls_it(call)).unwrap().request["name"];
    assert_eq!(*polled, format!("projects/default/instances/main/databases/shop/operations/{id}"));
}

#[tokio::test]
async fn a_built_in_log_bucket_is_never_deleted() {
    let trial = Trial::start(&["LoggingLogBucket"], &["--deletion-policy", "delete"]).await;
    let name = "projects/default/locations/global/buckets/_Default";
    trial.stage.cloud.put("LoggingLogBucket", name, json!({})).unwrap();
    remove(&trial.given("LoggingLogBucket", "usual", json!({"resourceID": "_Default", "location": "global"})).await)
        .await;
    assert_eq!(trial.methods(), [""; 0]);
}
