//! What `plan` makes of the quirks of particular services, given a spec and what the service would return.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use trials::Kind;

const HERE: &str = "projects/shop/locations/north";

/// The change for an object `one` in the project `shop`. `observed` is its resource's name and JSON, if it exists.
fn plan(kind: &str, spec: &Value, observed: Option<(&str, Value)>) -> Value {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("planning-{:?}", std::thread::current().id()));
    fs::create_dir_all(&folder).unwrap();
    let (manifest, state) = (folder.join("manifest.json"), folder.join("observed.json"));
    fs::write(&manifest, Kind::named(kind).unwrap().manifest("shop", "one", spec).to_string()).unwrap();
    let observed: Value =
        observed.into_iter().map(|(name, resource)| json!({"name": name, "resource": resource})).collect();
    fs::write(&state, observed.to_string()).unwrap();
    let mut command = Command::new(trials::manager_binary().unwrap());
    let output = command.args(["plan", "-ojson", "-f"]).arg(manifest).arg("--observed").arg(state).output().unwrap();
    let mut report: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    report["changes"][0].take()
}

fn created(kind: &str, spec: &Value) -> Value {
    let mut change = plan(kind, spec, None);
    assert_eq!(change["action"], "create", "{change}");
    change["body"].take()
}

#[track_caller]
fn assert_settled(kind: &str, spec: &Value, name: &str, resource: Value) {
    let change = plan(kind, spec, Some((name, resource)));
    assert_eq!(change["action"], "none", "{change}");
}

#[test]
fn a_cluster_is_settled_with_the_number_of_its_networks_project_and_not_with_another_network() {
    let spec = json!({"location": "north", "networkRef": {"external": "projects/host/global/networks/main"}});
    let name = format!("{HERE}/clusters/one");
    let on = |network: &str| json!({"networkConfig": {"network": format!("projects/77/global/networks/{network}")}});
    assert_settled("AlloyDBCluster", &spec, &name, on("main"));
    assert_eq!(plan("AlloyDBCluster", &spec, Some((&name, on("spare"))))["action"], "blocked");
}

#[test]
fn roles_projects_and_rules_may_come_back_in_another_order() {
    let cluster = format!("{HERE}/clusters/main");
    let spec = json!({"clusterRef": {"external": cluster}, "databaseRoles": ["writer", "reader"]});
    let roles = json!({"databaseRoles": ["alloydbiamuser", "reader", "writer"]});
    assert_settled("AlloyDBUser", &spec, &format!("{cluster}/users/one"), roles);

    let amount = json!({"lastPeriodAmount": {}});
    let spec = json!({"billingAccountRef": {"external": "A-B"}, "resourceID": "7", "amount": amount,
        "budgetFilter": {"projects": [{"external": "projects/2"}, {"external": "projects/1"}]}});
    let budget = json!({"amount": amount, "budgetFilter": {"projects": ["projects/1", "projects/2"]}});
    assert_settled("BillingBudgetsBudget", &spec, "billingAccounts/A-B/budgets/7", budget);

    let (always, tagged) = (json!({"enforce": true}), json!({"enforce": false, "condition": {"expression": "x"}}));
    let spec = json!({"projectRef": {"external": "shop"}, "dryRunSpec": {"rules": [always, tagged]}});
    let policy = json!({"dryRunSpec": {"rules": [tagged, always]}});
    assert_settled("OrgPolicyPolicy", &spec, "projects/shop/policies/one", policy);
}

#[test]
fn dataproc_adds_scopes_and_properties_and_resolves_versions() {
    let scope = |name: &str| format!("https://www.googleapis.com/auth/{name}");
    let config = |scopes: &[&str], version: &str| {
        let scopes: Vec<_> = scopes.iter().map(|name| scope(name)).collect();
        json!({"gceClusterConfig": {"serviceAccountScopes": scopes}, "softwareConfig": {"imageVersion": version}})
    };
    let spec = json!({"location": "north", "config": config(&["bigquery"], "2.2")});
    let cluster = json!({"config": config(&["bigquery", "logging.write"], "2.2.84-debian12")});
    assert_settled("DataprocCluster", &spec, "projects/shop/regions/north/clusters/one", cluster);

    let name = format!("{HERE}/batches/one");
    let spec = json!({"location": "north", "runtimeConfig": {"version": "2.2", "properties": {"spark.a": "1"}}});
    let with =
        |a: &str| json!({"runtimeConfig": {"version": "2.2.39", "properties": {"spark:spark.a": a, "spark:b": "2"}}});
    assert_settled("DataprocBatch", &spec, &name, with("1"));
    assert_eq!(plan("DataprocBatch", &spec, Some((&name, with("2"))))["action"], "blocked");
}

#[test]
fn composer_resolves_an_alias_of_its_image() {
    let config = |version: &str| json!({"softwareConfig": {"imageVersion": version}});
    let spec = json!({"location": "north", "config": config("composer-3-airflow-2.10")});
    let environment = json!({"config": config("composer-3-airflow-2.10.5-build.9")});
    assert_settled("ComposerEnvironment", &spec, &format!("{HERE}/environments/one"), environment);
}

#[test]
fn a_job_gets_a_secrets_version_by_its_id_and_is_settled_with_more_limits_and_a_lower_stage() {
    let secret =
        json!({"secretRef": {"external": "s"}, "versionRef": {"external": "projects/shop/secrets/s/versions/3"}});
    let container =
        json!({"env": [{"name": "A", "valueSource": {"secretKeyRef": secret}}], "resources": {"limits": {"cpu": "2"}}});
    let spec =
        json!({"location": "north", "launchStage": "ALPHA", "template": {"template": {"containers": [container]}}});
    let mut job = created("RunJob", &spec);
    let container = &mut job["template"]["template"]["containers"][0];
    assert_eq!(container["env"][0]["valueSource"]["secretKeyRef"]["version"], "3");
    container["resources"]["limits"]["memory"] = "512Mi".into();
    job["launchStage"] = "BETA".into();
    assert_settled("RunJob", &spec, &format!("{HERE}/jobs/one"), job);
}

#[test]
fn a_key_is_created_with_a_purpose_and_a_first_rotation() {
    let spec = json!({"keyRingRef": {"external": format!("{HERE}/keyRings/main")}, "rotationPeriod": "86400s"});
    let key = created("KMSCryptoKey", &spec);
    assert_eq!(key["purpose"], "ENCRYPT_DECRYPT");
    assert!(key["nextRotationTime"].is_string(), "{key}");
}

#[test]
fn a_secret_is_created_without_aliases_and_is_settled_once_it_has_rotated() {
    let rotation = |time: &str| json!({"rotation": {"nextRotationTime": time, "rotationPeriod": "86400s"}});
    let spec = rotation("2021-01-01T00:00:00Z");
    assert_settled("SecretManagerSecret", &spec, "projects/shop/secrets/one", rotation("2021-06-01T00:00:00Z"));
    assert_eq!(created("SecretManagerSecret", &json!({"versionAliases": {"live": "1"}})).get("versionAliases"), None);
}

#[test]
fn an_alert_policy_is_created_with_no_name_in_its_conditions_and_with_a_type_for_its_text() {
    let conditions = json!([{"name": "mine", "displayName": "Slow"}]);
    let spec =
        json!({"displayName": "A", "combiner": "OR", "conditions": conditions, "documentation": {"content": "Hi"}});
    let policy = created("MonitoringAlertPolicy", &spec);
    assert_eq!(policy["conditions"], json!([{"displayName": "Slow"}]));
    assert_eq!(policy["documentation"]["mimeType"], "text/markdown");
}

#[test]
fn an_empty_ttl_makes_a_subscription_that_never_expires() {
    let spec = json!({"topicRef": {"external": "news"}, "expirationPolicy": {"ttl": ""}});
    assert_eq!(created("PubSubSubscription", &spec)["expirationPolicy"], json!({}));
}
