//! The mode `approve`, the commands that go with it, and the brake on deletions.

use krmgen_mock::Code;
use serde_json::json;

use crate::scene::{Calls, PROJECT, Policies, Scene, Setup, TRACTOR, Waits, condition, fail_once, grant, manifest};

async fn approving() -> Scene {
    Setup::default().with_args(&["--mode", "approve"]).start().await
}

#[tokio::test]
async fn a_create_an_update_and_a_deletion_each_wait_for_their_own_digest() {
    let scene = approving().await;
    let tractor = scene.apply("Tractor", "red", json!({"seats": 2, "ignitionCode": {"value": "canary"}})).await;
    let create = tractor.awaits("Create").await;
    let plan = tractor.not_ready("AwaitingApproval").await;
    assert!(
        plan.starts_with(&format!("To create {TRACTOR}, set the annotation example.com/approved-plan to {create}\n"))
    );
    assert!(plan.contains("\n+ seats: 2") && !plan.contains("canary"), "{plan}");
    scene.cloud.saw_writes(&[]).await;
    // A retry needs no second approval.
    scene.cloud.set_faults([fail_once("CreateTractor", Code::PermissionDenied)]).unwrap();
    tractor.annotate("approved-plan", Some(&create)).await;
    assert!(condition(&tractor.ready().await, "Approved").is_null());
    scene.cloud.saw_writes(&["CreateTractor PERMISSION_DENIED", "CreateTractor"]).await;

    tractor.edit(json!({"seats": 3})).await;
    let update = tractor.awaits("Update").await;
    assert!(tractor.not_ready("AwaitingApproval").await.ends_with("\n~ spec.seats: 2 to 3"));
    tractor.annotate("approved-plan", Some(&update)).await;
    tractor.ready().await;
    scene.cloud.saw_writes(&["UpdateTractor seats"]).await;

    tractor.delete().await.unwrap();
    let delete = tractor.awaits("Delete").await;
    assert_eq!(scene.cloud.names(), [TRACTOR]);
    tractor.annotate("approved-plan", Some(&delete)).await;
    tractor.wait_until_gone().await.unwrap();
    scene.cloud.saw_writes(&["DeleteTractor"]).await;
}

#[tokio::test]
async fn an_approval_lapses_with_the_spec_or_the_resource_and_counts_only_once() {
    let scene = Scene::start().await;
    let tractor = scene.given("Tractor", "red", json!({"seats": 2})).await;
    scene.namespace.annotate("mode", Some("approve")).await;
    let set = |field: &str, value: u8| scene.cloud.edit(TRACTOR, |it| it[field] = value.into()).unwrap();
    tractor.annotate("mode", Some("approve")).await;
    tractor.edit(json!({"seats": 3})).await;
    let first = tractor.awaits("Update").await;

    tractor
        .patch(&json!({"metadata": {"annotations": {"example.com/approved-plan": first}}, "spec": {"seats": 4}}))
        .await
        .unwrap();
    let second = tractor.awaits("Update").await;
    set("seats", 9);
    tractor.annotate("approved-plan", Some(&second)).await;
    let third = tractor.awaits("Update").await;
    scene.cloud.saw_writes(&[]).await;
    tractor.annotate("approved-plan", Some(&third)).await;
    tractor.ready().await;
    scene.cloud.saw_writes(&["UpdateTractor seats"]).await;

    set("seats", 9);
    tractor.annotate("reconcile-cookie", Some("again")).await;
    tractor.awaits("Update").await;
    scene.cloud.saw_writes(&[]).await;
}

#[tokio::test]
async fn a_manifest_can_carry_the_digest_that_plan_printed_through_an_update_of_several_calls() {
    let scene = approving().await;
    let created = json!({"location": "north", "displayName": "a", "floorArea": 1});
    for spec in [created, json!({"location": "north", "displayName": "b", "floorArea": 2})] {
        let mut barn = manifest("Barn", "big", spec);
        let digest = scene.plan(&[barn.clone()], &[], &[]).await[0]["digest"].clone();
        barn["metadata"]["annotations"] = json!({"example.com/approved-plan": digest});
        scene.apply_manifest(barn).await.ready().await;
    }
    scene.cloud.saw_writes(&["CreateBarn", "ResizeBarn", "UpdateBarn displayName"]).await;
}

#[tokio::test]
async fn a_grant_and_its_revocation_wait_whatever_else_changes_in_the_policy() {
    let scene = Setup::default().in_village().with_args(&["--mode", "approve"]).start().await;
    let manifests = [manifest("IAMPolicyMember", "ada", grant("owner", "ada"))];
    let planned = scene.plan(&manifests, &[], &[]).await;
    let member = scene.apply_manifest(manifests[0].clone()).await;
    assert_eq!(member.awaits("Update").await, planned[0]["digest"]);
    scene.cloud.grant("viewer", "bob");
    member.annotate("approved-plan", planned[0]["digest"].as_str()).await;
    member.ready().await;

    let other = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "other"}});
    let removal = scene.plan(&[other], &manifests, &[]).await.remove(1);
    assert_eq!(
        removal["access"],
        json!([{"gains": false, "member": "user:ada@example.com", "role": "roles/owner", "on": PROJECT}])
    );
    member.delete().await.unwrap();
    assert_eq!(member.awaits("Delete").await, removal["digest"]);
    assert_eq!(scene.cloud.grants(PROJECT), ["owner ada", "viewer bob"]);
    member.annotate("approved-plan", removal["digest"].as_str()).await;
    member.wait_until_gone().await.unwrap();
    assert_eq!(scene.cloud.grants(PROJECT), ["viewer bob"]);
}

#[tokio::test]
async fn pending_lists_what_waits_and_approve_shows_it_first() {
    let scene = approving().await;
    let (red, blue) =
        (scene.apply("Tractor", "red", json!({"seats": 2})).await, scene.apply("Tractor", "blue", json!({})).await);
    let digests = [blue.awaits("Create").await, red.awaits("Create").await];
    let listed = scene.command(&["pending"]).await.stdout;
    let rows: Vec<Vec<_>> = listed.lines().skip(1).map(|line| line.split_whitespace().skip(1).collect()).collect();
    assert_eq!(rows, [["FarmTractor", "blue", "Create", &digests[0]], ["FarmTractor", "red", "Create", &digests[1]]]);

    let asked = scene.command(&["approve", "farmtractors", "red"]).await;
    assert!(asked.code == 2 && asked.stdout.contains("  + seats: 2\n") && asked.stderr.contains("pass --yes"));
    assert_eq!(scene.command(&["approve", "FarmTractor", "red", "--yes"]).await.code, 0);
    red.ready().await;
    assert_eq!(scene.cloud.names(), [TRACTOR]);
    assert!(scene.command(&["approve", "FarmTractor", "red", "--yes"]).await.stderr.contains("has no plan that waits"));
    assert_eq!(scene.command(&["approve", "--all", "--yes"]).await.code, 0);
    blue.ready().await;
    assert_eq!(scene.command(&["pending"]).await.stdout, "Nothing waits for approval.\n");
}

#[tokio::test]
async fn past_the_limit_a_deletion_waits_also_across_a_restart() {
    let mut scene = Setup::default().with_args(&["--max-deletions", "1/1h"]).start().await;
    let (blue, red) = (scene.given("Tractor", "blue", json!({})).await, scene.given("Tractor", "red", json!({})).await);
    blue.remove().await;
    red.delete().await.unwrap();
    let digest = red.awaits("Delete").await;
    assert!(red.not_ready("AwaitingApproval").await.contains("--max-deletions"));
    scene.cloud.saw_writes(&["DeleteTractor"]).await;

    scene.manager.restart().await.unwrap();
    scene.cloud.reads(2).await;
    assert_eq!(scene.cloud.names(), [TRACTOR]);
    red.annotate("approved-plan", Some(&digest)).await;
    red.wait_until_gone().await.unwrap();
    scene.cloud.saw_writes(&["DeleteTractor"]).await;
}
