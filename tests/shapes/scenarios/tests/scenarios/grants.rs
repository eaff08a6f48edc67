//! `IAMPolicyMember` and `IAMPartialPolicy` change their own grants, and nobody else's.

use std::pin::Pin;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Weak};

use krmgen_mock::{Call, Code, Fault, Gate, Mock, Moment};
use serde_json::{Value, json};

use crate::scene::{Calls, HALL, PROJECT, Policies, Scene, Setup, Waits, condition, grant, manifest, on_project};

const MEMBER: &str = "IAMPolicyMember";
const PARTIAL: &str = "IAMPartialPolicy";
const NONE: [&str; 0] = [];

async fn village() -> Scene {
    Setup::default().in_village().start().await
}

fn viewers(users: &[&str]) -> Value {
    let members: Vec<_> = users.iter().map(|user| json!({"member": format!("user:{user}@example.com")})).collect();
    on_project(json!({"bindings": [{"role": "roles/viewer", "members": members}]}))
}

#[tokio::test]
async fn a_grant_keeps_the_bindings_conditions_audit_configs_and_unknown_fields_of_others() {
    for transport in ["grpc", "rest"] {
        let scene = Setup::default().in_village().with_args(&["--transport", transport]).start().await;
        let theirs = json!({
            "bindings": [{"role": "roles/viewer", "members": ["user:bob@example.com"], "ticket": "T-1",
                "condition": {"title": "weekdays", "expression": "true"}}],
            "auditConfigs": [{"service": "allServices", "auditLogConfigs": [{"logType": "DATA_READ"}]}],
        });
        scene.cloud.edit_policy("Project", PROJECT, |policy| *policy = theirs.clone());
        let ada = scene.apply(MEMBER, "ada", grant("viewer", "ada")).await;
        ada.ready().await;
        assert_eq!(scene.cloud.grants(PROJECT), ["viewer ada", "viewer bob weekdays"]);
        ada.remove().await;
        assert_eq!(scene.cloud.policy(PROJECT), Some(theirs));
        for write in scene.cloud.saw_writes(&["SetIamPolicy", "SetIamPolicy"]).await {
            assert!(write.request["policy"]["etag"].is_string(), "{}", write.request);
        }
    }
}

#[tokio::test]
async fn an_edit_swaps_the_grant_in_one_write_and_a_deletion_revokes_it_whoever_made_it() {
    let scene = Setup::default().in_village().with_args(&["--adoption-policy", "never"]).start().await;
    scene.cloud.grant("viewer", "ada");
    scene.cloud.grant("editor", "bob");
    let ada = scene.apply(MEMBER, "ada", grant("viewer", "ada")).await;
    ada.ready().await;
    scene.cloud.saw_writes(&[]).await;
    ada.change(json!({"role": "roles/editor"})).await;
    scene.cloud.saw_writes(&["SetIamPolicy"]).await;
    assert_eq!(scene.cloud.grants(PROJECT), ["editor ada", "editor bob"]);
    let bob = scene.given(MEMBER, "bob", grant("editor", "bob")).await;
    bob.remove().await;
    assert_eq!(scene.cloud.grants(PROJECT), ["editor ada"]);
}

#[tokio::test]
async fn a_grant_lasts_while_any_object_declares_it_and_no_longer() {
    let scene = village().await;
    let first = scene.given(MEMBER, "first", grant("viewer", "ada")).await;
    let second = scene.given(MEMBER, "second", grant("viewer", "ADA")).await;
    let third = scene.given(PARTIAL, "third", viewers(&["ada"])).await;
    first.remove().await;
    second.change(json!({"member": "user:bob@example.com"})).await;
    assert_eq!(scene.cloud.grants(PROJECT), ["viewer ada", "viewer bob"]);
    assert!(second.events_until("NotApplied").await.join("\n").contains("stays, since IAMPartialPolicy"));

    let twin = scene.given(MEMBER, "twin", grant("viewer", "ada")).await;
    tokio::join!(third.remove(), twin.change(json!({"member": "user:bob@example.com"})));
    assert_eq!(scene.cloud.grants(PROJECT), ["viewer bob"]);
    tokio::join!(second.remove(), twin.remove());
    assert_eq!(scene.cloud.grants(PROJECT), NONE);
}

#[tokio::test]
async fn an_object_that_has_had_no_pass_keeps_the_grant_of_the_one_that_it_replaces() {
    let scene = village().await;
    let old = scene.given(MEMBER, "old", grant("viewer", "ada")).await;
    let paused = json!({"example.com/mode": "pause"});
    let heir = scene.apply_annotated(MEMBER, "heir", paused, grant("viewer", "ada")).await;
    heir.wait_for_condition("Managed", "False").await.unwrap();
    old.remove().await;
    heir.annotate("mode", None).await;
    heir.ready().await;
    scene.cloud.saw_writes(&[]).await;
}

#[tokio::test]
async fn members_compare_as_the_service_respells_them() {
    let scene = village().await;
    let ada = scene.given(MEMBER, "ada", grant("viewer", "Ada")).await;
    scene.cloud.edit_policy("Project", PROJECT, |policy| {
        policy["bindings"][0]["members"] = json!(["deleted:user:ada@example.com?uid=7"]);
    });
    ada.annotate("reconcile-cookie", Some("1")).await;
    let object = ada.wait_for_condition("Applied", "False").await.unwrap();
    assert!(condition(&object, "Applied")["message"].as_str().unwrap().contains("that member was deleted"));
    assert_eq!(condition(&object, "Ready")["status"], "True");
    scene.cloud.saw_writes(&[]).await;

    // The account may have been made again, and the old grant would not apply to it.
    let again = scene.given(MEMBER, "again", grant("viewer", "ada")).await;
    assert_eq!(scene.cloud.grants(PROJECT), ["viewer ada", "viewer deleted:ada?uid=7"]);
    tokio::join!(ada.remove(), again.remove());
    assert_eq!(scene.cloud.grants(PROJECT), NONE);
}

#[tokio::test]
async fn a_member_that_is_refused_fails_alone_and_is_tried_again() {
    let mut scene = village().await;
    scene.cloud.set_missing_members(&["user:ghost@example.com"]);
    // They all wait for the manager, and so go in one write.
    scene.manager.kill().await.unwrap();
    let ghost = scene.apply(MEMBER, "ghost", grant("editor", "ghost")).await;
    let typo = scene.apply(MEMBER, "typo", on_project(json!({"role": "roles/viewer", "member": "nobody"}))).await;
    let team = scene.apply(PARTIAL, "team", viewers(&["ada", "ghost"])).await;
    let mut others = Vec::new();
    for user in ["bob", "cy", "di"] {
        others.push(scene.apply(MEMBER, user, grant("viewer", user)).await);
    }
    scene.manager.restart().await.unwrap();
    for object in [&ghost, &team] {
        assert!(object.not_ready("UpdateFailed").await.contains("user:ghost@example.com does not exist"));
    }
    assert!(typo.not_ready("UpdateFailed").await.contains("no known type"));
    for object in &others {
        object.ready().await;
        let events = object.events_until("UpToDate").await;
        assert!(!events.iter().any(|event| event.starts_with("UpdateFailed")), "{events:?}");
    }
    assert_eq!(scene.cloud.grants(PROJECT), ["viewer ada", "viewer bob", "viewer cy", "viewer di"]);
    scene.cloud.set_missing_members(&[]);
    tokio::join!(ghost.ready(), team.ready());
}

/// Edits the policy between a read and the write that follows from it, for every other write.
struct Outsider(Weak<Mock>, AtomicU32);

impl Gate for Outsider {
    fn pass<'a>(&'a self, call: &'a Call, moment: Moment) -> Pin<Box<dyn Future<Output = ()> + Send + 'a>> {
        if call.write && moment == Moment::Before {
            let count = self.1.fetch_add(1, Ordering::Relaxed);
            self.0.upgrade().filter(|_| count.is_multiple_of(2)).inspect(|it| it.grant("owner", &format!("o{count}")));
        }
        Box::pin(async {})
    }
}

#[tokio::test]
async fn a_crowd_of_grants_shares_its_writes_and_an_outside_writer_loses_nothing() {
    let mut scene = Setup::default().in_village().with_args(&["--workers", "1"]).start().await;
    scene.manager.kill().await.unwrap();
    let mut objects = Vec::new();
    for index in 0..100 {
        objects.push(scene.apply(MEMBER, &format!("u{index}"), grant("viewer", &format!("u{index}"))).await);
    }
    let Scene { cloud, mut manager, .. } = scene;
    let cloud = Arc::new(cloud);
    let outsider = Arc::new(Outsider(Arc::downgrade(&cloud), AtomicU32::new(0)));
    cloud.set_gate(outsider.clone());
    manager.restart().await.unwrap();
    for object in &objects {
        object.ready().await;
    }
    let writes = outsider.1.load(Ordering::Relaxed) as usize;
    let count = |role| cloud.grants(PROJECT).iter().filter(|line| line.starts_with(role)).count();
    assert_eq!((count("viewer"), count("owner")), (100, writes / 2));
    // With one worker that waited for each write, there would be two for each grant.
    assert!(writes < 100, "{writes}");
}

#[tokio::test]
async fn a_resync_repairs_a_grant_that_someone_took_away() {
    let scene = Setup::resyncing().in_village().start().await;
    scene.given(MEMBER, "ada", grant("viewer", "ada")).await;
    scene.cloud.edit_policy("Project", PROJECT, |policy| *policy = json!({}));
    scene.cloud.saw_writes(&["SetIamPolicy"]).await;
    assert_eq!(scene.cloud.grants(PROJECT), ["viewer ada"]);
}

#[tokio::test]
async fn a_grant_whose_write_had_no_answer_is_revoked_though_it_lands_after_the_deletion_began() {
    let scene = Setup::default().in_village().with_args(&["--call-timeout", "3s"]).start().await;
    let late = Fault { delay: Some(std::time::Duration::from_secs(5)), ..Fault::once("SetIamPolicy") };
    scene.cloud.set_faults([late]).unwrap();
    let ada = scene.apply(MEMBER, "ada", grant("viewer", "ada")).await;
    ada.wait_for("its finalizer", |object| object["metadata"]["finalizers"].is_array()).await.unwrap();
    ada.remove().await;
    scene.cloud.saw_writes(&["SetIamPolicy", "SetIamPolicy"]).await;
    assert_eq!(scene.cloud.grants(PROJECT), NONE);
}

#[tokio::test]
async fn a_grant_waits_for_its_target_and_its_member_and_holds_only_the_member() {
    let scene = village().await;
    let spec = json!({"resourceRef": {"kind": "VillageHall", "name": "old"}, "role": "roles/viewer",
        "memberFrom": {"wardenRef": {"name": "ada"}}});
    let access = scene.apply(MEMBER, "access", spec).await;
    assert!(access.not_ready("DependencyNotFound").await.contains("VillageHall"));
    let hall = scene.given("VillageHall", "old", json!({})).await;
    let warden = scene.apply("VillageWarden", "ada", json!({"email": "ada@example.com"})).await;
    access.ready().await;
    assert_eq!(scene.cloud.grants(HALL), ["viewer ada"]);

    warden.delete().await.unwrap();
    assert!(warden.not_ready("Deleting").await.contains("IAMPolicyMember"));
    hall.remove().await;
    access.remove().await;
    warden.wait_until_gone().await.unwrap();
}

#[tokio::test]
async fn a_denial_holds_a_deletion_unless_the_target_has_been_deleted() {
    let scene = village().await;
    let warden = scene.given("VillageWarden", "ada", json!({})).await;
    let on_warden = |user: &str| {
        json!({"resourceRef": {"kind": "VillageWarden", "external": "ada"}, "role": "roles/viewer",
            "member": format!("user:{user}@example.com")})
    };
    let access = scene.given(MEMBER, "access", on_warden("bob")).await;
    let denied = Fault { code: Some(Code::PermissionDenied), count: None, ..Fault::once("GetIamPolicy") };
    scene.cloud.set_faults([denied]).unwrap();
    access.delete().await.unwrap();
    assert!(access.not_ready("DeleteFailed").await.contains("PERMISSION_DENIED"));
    warden.remove().await;
    access.wait_until_gone().await.unwrap();
}

#[tokio::test]
async fn a_partial_policy_revokes_what_another_controller_had_applied_for_it() {
    let mut scene = village().await;
    scene.manager.kill().await.unwrap();
    for user in ["ada", "bob", "cy"] {
        scene.cloud.grant("viewer", user);
    }
    let team = scene.apply(PARTIAL, "team", viewers(&["ada"])).await;
    let applied = json!([{"role": "roles/viewer", "members": ["user:ada@example.com", "user:bob@example.com"]}]);
    team.forge_status(scene.cluster, json!({"lastAppliedBindings": applied})).await;
    scene.manager.restart().await.unwrap();
    let status = team.ready().await["status"].take();
    assert_eq!(scene.cloud.grants(PROJECT), ["viewer ada", "viewer cy"]);
    assert_eq!(status["lastAppliedBindings"], json!([{"role": "roles/viewer", "members": ["user:ada@example.com"]}]));
    assert_eq!(status["allBindings"][0]["members"], json!(["user:ada@example.com", "user:cy@example.com"]));
}

#[tokio::test]
async fn mistakes_are_named_and_plan_says_what_the_controller_would_do() {
    let scene = village().await;
    scene.given(MEMBER, "ada", grant("viewer", "ada")).await;
    let with = |changes: Value| {
        let mut spec = grant("viewer", "ada");
        spec.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        spec
    };
    let specs = [
        ("ada", grant("viewer", "ada"), "none"),
        ("bob", grant("viewer", "bob"), "update"),
        ("own", with(json!({"resourceRef": {"kind": "Project"}})), "none"),
        ("kind", with(json!({"resourceRef": {"kind": "VillageHal", "name": "a"}})), "did you mean `VillageHall`?"),
        ("form", with(json!({"resourceRef": {"kind": "VillageHall", "external": "a/b"}})), "does not have the form"),
        ("bare", with(json!({"resourceRef": {"kind": "VillageHall"}})), "must have a `name`, or an `external`"),
        ("both", with(json!({"memberFrom": {"wardenRef": {"name": "a"}}})), "either `member`, or `memberFrom`"),
    ];
    let manifests: Vec<_> = specs.iter().map(|(name, spec, _)| manifest(MEMBER, name, spec.clone())).collect();
    for (said, (name, _, expected)) in scene.predict(&manifests, &[]).await.iter().zip(specs) {
        assert!(said.contains(expected), "{name}: {said}");
    }
    scene.cloud.saw(&["GetIamPolicy"]).await;
}

#[tokio::test]
async fn a_refused_grant_to_a_member_that_was_made_again_is_retried() {
    let scene = village().await;
    let dead = json!([{"role": "roles/viewer", "members": ["deleted:user:ada@example.com?uid=1"]}]);
    scene.cloud.edit_policy("Project", PROJECT, |policy| policy["bindings"] = dead);
    scene.cloud.set_missing_members(&["user:ada@example.com"]);
    let ada = scene.apply(MEMBER, "ada", grant("viewer", "ada")).await;
    assert!(ada.not_ready("UpdateFailed").await.contains("does not exist"));
    scene.cloud.set_missing_members(&[]);
    ada.ready().await;
    assert!(scene.cloud.grants(PROJECT).contains(&"viewer ada".to_owned()));
}

#[tokio::test]
async fn an_object_that_only_observes_keeps_no_grant_alive() {
    let scene = village().await;
    let ada = scene.given(MEMBER, "ada", grant("viewer", "ada")).await;
    let observe = json!({"example.com/mode": "observe"});
    scene.apply_annotated(MEMBER, "onlooker", observe, grant("viewer", "ada")).await.ready().await;
    ada.remove().await;
    assert_eq!(scene.cloud.grants(PROJECT), NONE);
}

#[tokio::test]
async fn the_mock_keeps_a_grant_that_came_before_its_target_was_first_created() {
    let scene = village().await;
    let spec = json!({"resourceRef": {"kind": "VillageHall", "external": HALL}, "role": "roles/viewer",
        "member": "user:ada@example.com"});
    scene.given(MEMBER, "early", spec).await;
    scene.given("VillageHall", "old", json!({})).await;
    assert_eq!(scene.cloud.grants(HALL), ["viewer ada"]);
}
