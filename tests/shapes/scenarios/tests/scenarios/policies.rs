//! `IAMPolicy` and `IAMAuditConfig` own all of something, and so ask before they take it from anyone.

use serde_json::{Value, json};

use crate::scene::{Calls, PROJECT, Policies, Scene, Setup, Waits, grant, manifest, on_project};

const WHOLE: &str = "IAMPolicy";
const AUDIT: &str = "IAMAuditConfig";

async fn village() -> Scene {
    Setup::default().in_village().start().await
}

fn viewers(users: &[&str]) -> Value {
    let members: Vec<_> = users.iter().map(|user| format!("user:{user}@example.com")).collect();
    on_project(json!({"bindings": [{"role": "roles/viewer", "members": members}]}))
}

fn logs(service: &str, log_type: &str) -> Value {
    json!({"service": service, "auditLogConfigs": [{"logType": log_type}]})
}

#[tokio::test]
async fn a_policy_that_would_remove_grants_names_them_and_waits_for_consent() {
    let scene = village().await;
    scene.cloud.grant("owner", "bob");
    let policy = scene.apply(WHOLE, "all", viewers(&["ada"])).await;
    let message = policy.not_ready("ManagementConflict").await;
    assert!(message.contains("would remove them: roles/owner for user:bob@example.com. List them"), "{message}");
    scene.cloud.saw_writes(&[]).await;
    policy.annotate("adoption-policy", Some("adopt")).await;
    policy.ready().await;
    assert_eq!(scene.cloud.grants(PROJECT), ["viewer ada"]);

    scene.cloud.grant("owner", "eve");
    scene.cloud.take_calls();
    policy.annotate("reconcile-cookie", Some("1")).await;
    scene.cloud.saw_writes(&["SetIamPolicy"]).await;
    // It did not make the policy, and emptying that could lock everyone out.
    policy.remove().await;
    assert_eq!(scene.cloud.grants(PROJECT), ["viewer ada"]);
}

#[tokio::test]
async fn a_policy_that_only_adds_needs_no_consent_and_one_that_began_empty_ends_so() {
    let scene = village().await;
    scene.given(WHOLE, "first", viewers(&["ada"])).await.remove().await;
    assert_eq!(scene.cloud.policy(PROJECT), None);
    scene.cloud.grant("viewer", "bob");
    scene.given(WHOLE, "second", viewers(&["ada", "bob"])).await;
    assert_eq!(scene.cloud.grants(PROJECT), ["viewer ada", "viewer bob"]);
}

#[tokio::test]
async fn a_whole_policy_and_a_part_are_a_conflict_whichever_comes_first() {
    let scene = village().await;
    scene.consent().await;
    let member = scene.given("IAMPolicyMember", "bob", grant("editor", "bob")).await;
    let policy = scene.apply(WHOLE, "all", viewers(&["ada"])).await;
    assert!(policy.not_ready("ManagementConflict").await.contains("is managed by IAMPolicyMember"));
    scene.cloud.saw_writes(&[]).await;
    member.remove().await;
    policy.ready().await;
    scene.cloud.take_calls();

    let late = scene.apply("IAMPolicyMember", "late", grant("viewer", "ada")).await;
    assert!(late.not_ready("ManagementConflict").await.contains("is managed by IAMPolicy "));
    let predicted = scene.predict(&[manifest("IAMPolicyMember", "new", grant("editor", "cy"))], &[]).await;
    assert!(predicted[0].contains("is managed by IAMPolicy "), "{predicted:?}");
    late.remove().await;
    scene.cloud.saw_writes(&[]).await;
    assert_eq!(scene.cloud.grants(PROJECT), ["viewer ada"]);
}

#[tokio::test]
async fn an_audit_config_owns_one_service_and_lives_beside_a_policy_that_lists_none() {
    let scene = village().await;
    let theirs = logs("mill.example.com", "DATA_WRITE");
    scene.cloud.edit_policy("Project", PROJECT, |policy| policy["auditConfigs"] = json!([theirs]));
    let policy = scene.given(WHOLE, "all", viewers(&["ada"])).await;
    let audit = scene.given(AUDIT, "reads", on_project(logs("allServices", "DATA_READ"))).await;
    audit.change(logs("allServices", "ADMIN_READ")).await;
    let configs = || scene.cloud.policy(PROJECT).unwrap()["auditConfigs"].take();
    assert_eq!(configs(), json!([theirs, logs("allServices", "ADMIN_READ")]));

    audit.edit(json!({"service": "mill.example.com"})).await;
    assert!(audit.not_ready("UpdateFailed").await.contains("spec.service: cannot be changed"));
    audit.change(json!({"service": "allServices"})).await;

    let twin = scene.apply(AUDIT, "twin", on_project(logs("allServices", "DATA_READ"))).await;
    assert!(twin.not_ready("ManagementConflict").await.contains("is managed by IAMAuditConfig"));
    let taker = scene.apply(AUDIT, "taker", on_project(logs("mill.example.com", "DATA_READ"))).await;
    assert!(taker.not_ready("ManagementConflict").await.contains("DATA_WRITE logs of mill.example.com"));
    // The policy is the older, and the edit is still the newcomer.
    policy.edit(json!({"auditConfigs": []})).await;
    policy.not_ready("ManagementConflict").await;
    assert_eq!(configs(), json!([theirs, logs("allServices", "ADMIN_READ")]));

    twin.remove().await;
    policy.change(json!({"auditConfigs": null})).await;
    audit.remove().await;
    assert_eq!(configs(), json!([theirs]));
    assert_eq!(scene.cloud.grants(PROJECT), ["viewer ada"]);
}

#[tokio::test]
async fn what_a_policy_cannot_hold_is_named_and_not_sent() {
    let scene = village().await;
    let audit = scene.apply(AUDIT, "typo", on_project(logs("allServices", "DATA_REED"))).await;
    assert!(audit.not_ready("UpdateFailed").await.contains("cannot hold DATA_REED logs of allServices"));
    scene.cloud.saw_writes(&[]).await;
}
