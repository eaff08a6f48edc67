//! Services that bend the standard, each met by an option.

use krmgen_mock::{Code, Fault, Mock, Options, Tls};
use krmgen_testkit::tls::Certificates;
use serde_json::json;
use shapes_manager::KINDS;

use crate::scene::{BARN, Calls, Scene, TRACTOR, Waits, fail_once, farm_api, manifest, run_manager};

#[tokio::test]
async fn the_etag_of_the_last_read_is_sent_and_a_conflict_reads_again() {
    let scene = Scene::start().await;
    let tractor = scene.given("Tractor", "red", json!({"seats": 2})).await;
    let etag = || scene.cloud.resource(TRACTOR).unwrap()["etag"].as_str().unwrap().to_owned();
    let before = etag();
    scene.cloud.set_faults([fail_once("UpdateTractor", Code::Aborted)]).unwrap();
    tractor.change(json!({"seats": 3})).await;
    let expected = ["GetTractor", "UpdateTractor seats ABORTED", "GetTractor", "UpdateTractor seats", "GetTractor"];
    assert_eq!(scene.cloud.saw(&expected).await[3].request["tractor"]["etag"], before);

    let after = etag();
    tractor.remove().await;
    let calls = scene.cloud.saw(&["GetTractor", "DeleteTractor"]).await;
    assert_eq!(calls[1].request, json!({"name": TRACTOR, "etag": after}));
}

#[tokio::test]
async fn a_field_goes_to_its_own_method_and_the_rest_one_leaf_at_a_time_in_camel_case() {
    let scene = Scene::start().await;
    scene.consent().await;
    scene.cloud.put("FarmBarn", BARN, json!({"timber": "oak"})).unwrap();
    let roof = json!({"pitchDegrees": 30, "solarPanels": true});
    let spec = json!({"location": "north", "displayName": "Big", "floorArea": 200, "roof": roof, "timber": "oak"});
    let barn = scene.apply("Barn", "big", spec).await;
    barn.ready().await;
    let expected =
        ["ResizeBarn", "UpdateBarn displayName", "UpdateBarn roof.pitchDegrees", "UpdateBarn roof.solarPanels"];
    assert_eq!(scene.cloud.saw_writes(&expected).await[0].request, json!({"name": BARN, "floorArea": 200}));

    // The mask takes no other field. A barn may be replaced, so its CRD lets the edit through.
    barn.edit(json!({"timber": "pine"})).await;
    let message = barn.not_ready("UpdateFailed").await;
    assert!(message.contains("spec.timber: cannot be changed"), "{message}");
    scene.cloud.saw_writes(&[]).await;
}

#[tokio::test]
async fn only_the_declared_denial_means_absent() {
    let scene = Scene::start().await;
    let spec = json!({"barnRef": {"external": BARN}});
    scene.apply("Stall", "one", spec.clone()).await.ready().await;
    scene.cloud.saw(&["GetStall PERMISSION_DENIED", "CreateStall", "GetStall"]).await;

    let denial = Fault { code: Some(Code::PermissionDenied), message: Some("no role".into()), ..Fault::on("GetStall") };
    scene.cloud.set_faults([denial]).unwrap();
    let message = scene.apply("Stall", "two", spec).await.not_ready("UpdateFailed").await;
    assert!(message.starts_with("Update call failed: PERMISSION_DENIED: no role; grant the caller"), "{message}");
    scene.cloud.saw_writes(&[]).await;
}

#[tokio::test]
async fn a_resource_that_is_slow_to_show_is_not_created_twice() {
    let scene = Scene::start().await;
    scene.cloud.set_faults([Fault { stale_reads: Some(2), ..Fault::once("CreateBarn") }]).unwrap();
    scene.apply("Barn", "big", json!({"location": "north"})).await.ready().await;
    let missed = "GetBarn NOT_FOUND";
    scene.cloud.saw(&[missed, "CreateBarn", "GetOperation", missed, missed, "GetBarn"]).await;
}

#[tokio::test]
async fn an_operation_that_expires_falls_back_to_a_get_and_one_that_fails_is_sent_again() {
    let scene = Scene::start().await;
    let expires = Fault { operation_expired: true, ..Fault::once("CreateBarn") };
    let fails = Fault { operation_code: Some(Code::Internal), ..Fault::once("UpdateBarn") };
    scene.cloud.set_faults([expires, fails]).unwrap();
    let barn = scene.apply("Barn", "big", json!({"location": "north"})).await;
    barn.ready().await;
    scene.cloud.saw(&["GetBarn NOT_FOUND", "CreateBarn", "GetOperation NOT_FOUND", "GetBarn"]).await;

    barn.change(json!({"displayName": "Big"})).await;
    let attempt = ["GetBarn", "UpdateBarn displayName", "GetOperation"];
    scene.cloud.saw(&[&attempt[..], &attempt, &["GetBarn"]].concat()).await;
    barn.events_until("UpdateFailed: Update call failed: INTERNAL").await;
}

#[tokio::test]
async fn an_operation_is_polled_by_the_services_own_method() {
    let scene = Scene::start().await;
    scene.given("Stall", "one", json!({"barnRef": {"external": BARN}})).await.remove().await;
    scene.cloud.saw(&["GetStall", "DeleteStall", "CheckDemolition", "GetStall"]).await;
}

#[tokio::test]
async fn force_is_sent_only_when_the_annotation_or_the_spec_asks() {
    let scene = Scene::start().await;
    scene.consent().await;
    let stall = format!("{BARN}/stalls/one");
    for by_spec in [false, true] {
        scene.cloud.put("FarmBarn", BARN, json!({})).unwrap();
        scene.cloud.put("FarmStall", &stall, json!({})).unwrap();
        let barn = scene.given("Barn", "big", json!({"location": "north"})).await;
        barn.delete().await.unwrap();
        let message = barn.not_ready("DeleteFailed").await;
        assert!(message.contains(&format!("still holds {stall}")), "{message}");

        if by_spec {
            barn.edit(json!({"demolition": "FORCE"})).await;
        } else {
            barn.annotate("force-destroy", Some("true")).await;
        }
        barn.wait_until_gone().await.unwrap();
        let accepted = scene.cloud.take_calls().into_iter().filter(|call| call.write && call.code == Code::Ok);
        assert_eq!(accepted.map(|call| call.request).collect::<Vec<_>>(), [json!({"name": BARN, "force": true})]);
        assert!(scene.cloud.names().is_empty());
    }
}

#[tokio::test]
async fn each_call_goes_to_the_endpoint_of_its_resources_location() {
    let certificates = Certificates::generate().unwrap();
    let tls = Some(Tls { cert: certificates.certificate_file(), key: certificates.key_file() });
    let (mut regions, mut barns) = (Vec::new(), String::new());
    for name in ["a", "b"] {
        let options = Options { tls: tls.clone(), ..Options::default() };
        let region = Mock::start(vec![farm_api(KINDS[0].descriptors())], options).await.unwrap();
        barns +=
            &(manifest("Barn", name, json!({"location": region.address().port().to_string()})).to_string() + "\n---\n");
        regions.push((name, region));
    }
    let ca_file = certificates.ca_file();
    let args = ["plan", "-f", "-", "--credentials", "none", "--ca-file", ca_file.to_str().unwrap()];
    let output = run_manager(&[("-", &barns)], &args).await;
    assert_eq!(output.code, 1, "{}{}", output.stdout, output.stderr);
    for (name, region) in regions {
        let expected = format!("projects/default/locations/{}/barns/{name}", region.address().port());
        assert_eq!(region.saw(&["GetBarn NOT_FOUND"]).await[0].name, Some(expected));
    }
}
