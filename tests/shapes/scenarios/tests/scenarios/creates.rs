//! One resource for each object, whatever becomes of a create's reply, of the manager or of the cluster.

use krmgen_definition::{IdSource, Labels};
use krmgen_mock::{Code, Fault, Mock, Options};
use krmgen_testkit::{Manager, Object};
use serde_json::{Value, json};
use shapes_manager::KINDS;
use tokio::net::TcpSocket;

use crate::scene::{Calls, Scene, Setup, Waits, fail_once, farm_api};

fn name_of(object: &Value) -> &str {
    object["status"]["externalRef"].as_str().unwrap()
}

fn id_of(name: &str) -> &str {
    name.rsplit('/').next().unwrap()
}

fn creates(cloud: &Mock) -> usize {
    cloud.calls().iter().filter(|call| call.short_method().starts_with("Create")).count()
}

/// Returns once the create has been carried out. It gets no reply.
async fn apply_unanswered(scene: &Scene, kind: &str, spec: Value) -> Object {
    scene.cloud.set_faults([Fault { hang: true, after_commit: true, ..Fault::once("Create*") }]).unwrap();
    let object = scene.apply(kind, "one", spec).await;
    scene.cloud.wait_for(|calls| calls.iter().any(|call| call.write)).await.unwrap();
    object
}

/// The object goes as it would with its cluster: the manager has no part in it.
async fn lose(scene: &mut Scene, object: &Object) {
    scene.manager.kill().await.unwrap();
    object.patch(&json!({"metadata": {"finalizers": null}})).await.unwrap();
    object.remove().await;
    scene.cloud.take_calls();
    scene.manager.restart().await.unwrap();
}

#[tokio::test]
async fn a_create_whose_outcome_is_lost_gives_one_resource_that_turns_ready_unaided() {
    let kinds = [
        ("Tractor", json!({})),
        ("Barn", json!({"location": "north"})),
        ("Animal", json!({"earTag": "T1"})),
        ("Visit", json!({"visitor": "vet"})),
    ];
    let faults = [fail_once("Create*", Code::Internal), Fault { drop_connection: true, ..Fault::once("Create*") }];
    let scene = Scene::start().await;
    for (index, fault) in faults.into_iter().enumerate() {
        for (kind, spec) in &kinds {
            scene.cloud.set_faults([Fault { after_commit: true, ..fault.clone() }]).unwrap();
            let object = scene.apply(kind, &format!("try-{index}"), spec.clone()).await;
            let ready = object.ready().await;
            assert!(scene.cloud.take_calls().iter().any(|call| call.faulted), "{kind}");
            assert_eq!(scene.cloud.names(), [name_of(&ready)], "{kind}");
            object.remove().await;
        }
    }
}

#[tokio::test]
async fn a_create_that_cannot_be_traced_stops_and_explains_and_its_id_unblocks_it() {
    let mut scene = Scene::start().await;
    let egg = apply_unanswered(&scene, "Egg", json!({"grams": 60})).await;
    scene.manager.restart().await.unwrap();
    let message = egg.not_ready("UpdateFailed").await;
    assert!(message.contains("may have succeeded") && message.contains("spec.resourceID"), "{message}");

    let names = scene.cloud.names();
    assert_eq!(name_of(&egg.change(json!({"resourceID": id_of(&names[0])})).await), names[0]);
    assert_eq!(creates(&scene.cloud), 1);
}

#[tokio::test]
async fn a_lost_create_is_found_by_its_marker_even_when_the_spec_has_gone_bad() {
    let mut scene = Scene::start().await;
    let cow = apply_unanswered(&scene, "Animal", json!({"earTag": "T1"})).await;
    scene.manager.kill().await.unwrap();
    cow.edit(json!({"earTag": "T2", "labels": {"Not Valid": "x"}})).await;
    cow.delete().await.unwrap();
    scene.manager.restart().await.unwrap();
    cow.wait_until_gone().await.unwrap();
    assert_eq!((scene.cloud.names(), creates(&scene.cloud)), (vec![], 1));
}

#[tokio::test]
async fn an_object_with_a_lost_create_is_released_once_its_parent_is_gone_and_not_on_a_failed_list() {
    let mut scene = Setup::impatient().start().await;
    let cow = apply_unanswered(&scene, "Animal", json!({"earTag": "T1"})).await;
    scene.manager.kill().await.unwrap();
    let lists = |code| [Fault { code: Some(code), ..Fault::on("ListAnimals") }];
    scene.cloud.set_faults(lists(Code::PermissionDenied)).unwrap();
    cow.delete().await.unwrap();
    scene.manager.restart().await.unwrap();
    assert!(cow.not_ready("DeleteFailed").await.contains("PERMISSION_DENIED"));

    scene.cloud.set_faults(lists(Code::NotFound)).unwrap();
    cow.wait_until_gone().await.unwrap();
    assert_eq!(creates(&scene.cloud), 1);
}

#[tokio::test]
async fn a_create_on_a_connection_that_never_opened_is_simply_sent_again() {
    let mut scene = Scene::start().await;
    // It holds the port and does not listen, so connections are refused.
    let closed = TcpSocket::new_v4().unwrap();
    closed.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let listen = closed.local_addr().unwrap();
    let command = Manager::command(env!("CARGO_BIN_EXE_scenario-manager"), scene.cluster, &format!("http://{listen}"));
    scene.manager = command.args(["--namespace", scene.namespace.name()]).start().unwrap();

    let egg = scene.apply("Egg", "one", json!({"grams": 60})).await;
    let message = egg.not_ready("UpdateFailed").await;
    assert!(message.contains("UNAVAILABLE") && !message.contains("may have succeeded"), "{message}");
    drop(closed);
    let apis = vec![farm_api(KINDS[0].descriptors())];
    let cloud = Mock::start(apis, Options { listen, ..Options::default() }).await.unwrap();
    let ready = egg.ready().await;
    assert_eq!(cloud.names(), [name_of(&ready)]);
}

#[tokio::test]
async fn a_service_that_ignores_the_given_id_gets_one_create_and_the_resource_is_named() {
    let mut api = farm_api(KINDS[0].descriptors());
    for definition in api.definitions.iter_mut().filter(|kind| ["FarmTractor", "FarmBarn"].contains(&&*kind.kind)) {
        definition.identity.id = IdSource::Server;
        definition.methods.create.as_mut().unwrap().request.retain(|field, _| !field.ends_with("_id"));
    }
    let mut scene = Setup { api: Some(api), ..Setup::default() }.start().await;
    // One names it in the reply, and the other in its operation.
    for (kind, spec, adopts) in [("Tractor", json!({}), true), ("Barn", json!({"location": "north"}), false)] {
        let object = scene.apply(kind, "one", spec).await;
        let message = object.not_ready("UpdateFailed").await;
        let names = scene.cloud.names();
        assert!(message.contains(&format!("created {} instead", names[0])), "{message}");

        scene.manager.kill().await.unwrap();
        object.annotate("sync-record", None).await;
        scene.manager.restart().await.unwrap();
        object.wait_for("its record", |object| !object["metadata"]["annotations"].is_null()).await.unwrap();
        if adopts {
            assert_eq!(name_of(&object.change(json!({"resourceID": id_of(&names[0])})).await), names[0]);
        }
        object.remove().await;
        assert_eq!((scene.cloud.names(), creates(&scene.cloud)), (vec![], 1), "{kind}");
        scene.cloud.take_calls();
    }
}

#[tokio::test]
async fn after_a_rebuild_from_git_a_resource_is_found_by_its_marker_and_not_duplicated() {
    let mut scene = Scene::start().await;
    let cow = scene.given("Animal", "daisy", json!({"earTag": "T1"})).await;
    let names = scene.cloud.names();
    lose(&mut scene, &cow).await;

    // With another key, only the marker can find it. Labels that are managed whole leave the marker alone.
    let cow = scene.apply("Animal", "daisy", json!({"earTag": "T2", "labels": {"herd": "a"}})).await;
    assert_eq!([name_of(&cow.ready().await)], *names);
    scene.cloud.saw_writes(&["UpdateAnimal animal.earTag,animal.labels"]).await;
    assert!(scene.cloud.resource(&names[0]).unwrap()["labels"][Labels::MARKER].is_string());
}

#[tokio::test]
async fn after_a_rebuild_from_git_a_unique_key_finds_the_resource_or_the_candidates_are_reported() {
    let scene = Scene::start().await;
    for (id, tag) in [("1", "T1"), ("2", "T2"), ("3", "T2")] {
        scene.cloud.put("FarmAnimal", &format!("projects/acme/animals/{id}"), json!({"earTag": tag})).unwrap();
    }
    let found = scene.apply("Animal", "daisy", json!({"earTag": "T1"})).await.ready().await;
    assert_eq!(name_of(&found), "projects/acme/animals/1");
    let message = scene.apply("Animal", "bella", json!({"earTag": "T2"})).await.not_ready("UpdateFailed").await;
    assert!(message.contains("projects/acme/animals/2 or projects/acme/animals/3"), "{message}");
    // The missing marker causes no update.
    scene.cloud.saw_writes(&[]).await;
}

#[tokio::test]
async fn a_unique_key_never_takes_the_resource_that_was_created_for_another_object() {
    let mut scene = Scene::start().await;
    let cow = scene.given("Animal", "daisy", json!({"earTag": "T1"})).await;
    lose(&mut scene, &cow).await;
    let message = scene.apply("Animal", "bella", json!({"earTag": "T1"})).await.not_ready("UpdateFailed").await;
    assert!(message.contains("was created for another object"), "{message}");
    scene.cloud.saw_writes(&[]).await;
}
