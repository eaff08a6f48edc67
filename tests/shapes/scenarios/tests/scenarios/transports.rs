//! What lies between the manager and a service: proxies, hosts, and replies that are not the service's.

use krmgen_mock::{Fault, HttpReply, Tls};
use krmgen_testkit::tls::Certificates;
use serde_json::json;

use crate::scene::{Calls, Proxy, Scene, Setup, TRACTOR, Waits};

const TRANSPORTS: [&str; 2] = ["grpc", "rest"];

async fn over_http() -> Scene {
    Setup::default().with_args(&["--transport", "rest"]).start().await
}

/// Runs a whole life over TLS, and returns the ports of the service and of the API server.
async fn live_behind(proxy: &Proxy, transport: &str, no_proxy: &str) -> Vec<u16> {
    let certificates = Certificates::generate().unwrap();
    let mut setup = Setup::default().with_args(&["--transport", transport, "--credentials", "none", "--ca-file"]);
    setup.args.push(certificates.ca_file().display().to_string());
    setup.mock.tls = Some(Tls { cert: certificates.certificate_file(), key: certificates.key_file() });
    setup.env = vec![("HTTPS_PROXY", proxy.url.clone()), ("NO_PROXY", no_proxy.to_owned())];
    let scene = setup.start().await;
    let barn = scene.given("Barn", "big", json!({"location": "north"})).await;
    barn.change(json!({"displayName": "Big"})).await;
    barn.remove().await;
    scene.cloud.saw_writes(&["UpdateBarn displayName", "DeleteBarn"]).await;

    let kubeconfig = std::fs::read_to_string(scene.cluster.kubeconfig()).unwrap();
    let server = krmgen_yaml::parse(&kubeconfig).unwrap()[0].value["clusters"][0]["cluster"]["server"].clone();
    let api_port = server.as_str().unwrap().rsplit(':').next().unwrap().parse().unwrap();
    let mut ports = vec![scene.cloud.address().port(), api_port];
    ports.sort_unstable();
    ports
}

#[tokio::test]
async fn a_whole_life_passes_through_a_proxy_unless_no_proxy_names_the_host() {
    for transport in TRANSPORTS {
        let proxy = Proxy::start().await;
        live_behind(&proxy, transport, "example.org,127.0.0.0/8,localhost").await;
        assert_eq!(proxy.ports(), [0; 0], "{transport}");
        let ports = live_behind(&proxy, transport, "example.org").await;
        assert_eq!(proxy.ports(), ports, "{transport}");
    }
}

#[tokio::test]
async fn a_reply_that_cannot_be_used_fails_one_object_with_the_cause() {
    let scene = over_http().await;
    let page = |status, body: &str| HttpReply {
        status: Some(status),
        headers: [("content-type".into(), "text/html".into())].into(),
        body: Some(body.into()),
        ..HttpReply::default()
    };
    let (_, elsewhere) = scene.rival(&["--kinds", "FarmEgg"]).await;
    let replies = [
        (HttpReply { pad_to: Some((64 << 20) + 1), ..HttpReply::default() }, "larger than the limit of 64 MiB"),
        (HttpReply { truncate: true, ..HttpReply::default() }, "was cut short"),
        (page(200, "<html>Sign in</html>"), "it is not JSON (text/html; expected value"),
        (page(200, ""), "it is not JSON (text/html; EOF"),
        (page(200, r#"{"seats": "many"}"#), "seats is not of the type that the protos declare"),
        (page(404, "<html>No route</html>"), "HTTP 404 Not Found with text/html in place of the API's own error"),
        (HttpReply { headers: [("location".into(), elsewhere.url())].into(), ..page(307, "") }, "is a redirect"),
    ];
    for (number, (reply, cause)) in replies.into_iter().enumerate() {
        let spoilt = scene.given("Tractor", "red", json!({})).await;
        let fault = Fault { name: Some(TRACTOR.into()), http_reply: Some(reply), ..Fault::on("GetTractor") };
        scene.cloud.set_faults([fault]).unwrap();
        spoilt.delete().await.unwrap();
        let message = spoilt.not_ready("DeleteFailed").await;
        assert!(message.contains(cause), "{message}");
        scene.apply("Tractor", &format!("other{number}"), json!({})).await.ready().await;
        scene.cloud.saw_writes(&["CreateTractor"]).await;

        scene.cloud.set_faults([]).unwrap();
        spoilt.wait_until_gone().await.unwrap();
        scene.cloud.saw_writes(&["DeleteTractor"]).await;
    }
    elsewhere.saw(&[]).await;
}

#[tokio::test]
async fn a_create_whose_reply_cannot_be_read_is_not_taken_for_refused() {
    let scene = over_http().await;
    let garbled = HttpReply { body: Some("<html>".into()), ..HttpReply::default() };
    scene.cloud.set_faults([Fault { http_reply: Some(garbled), ..Fault::once("CreateAnimal") }]).unwrap();
    scene.apply("Animal", "daisy", json!({"earTag": "T1"})).await.ready().await;
    scene.cloud.saw_writes(&["CreateAnimal"]).await;
}

#[tokio::test]
async fn under_an_endpoint_each_call_names_the_host_that_it_was_meant_for() {
    let scene = over_http().await;
    scene.apply("Barn", "big", json!({"location": "8443"})).await.ready().await;
    let calls = scene.cloud.saw(&["GetBarn NOT_FOUND", "CreateBarn", "GetOperation", "GetBarn"]).await;
    assert!(calls.iter().all(|call| call.host.as_deref() == Some("127.0.0.1:8443")), "{calls:?}");
}

#[tokio::test]
async fn an_id_with_characters_that_mean_something_in_a_url_names_its_own_resource() {
    for transport in TRANSPORTS {
        let scene = Setup::default().with_args(&["--transport", transport]).start().await;
        scene.cloud.put("FarmTractor", TRACTOR, json!({})).unwrap();
        for id in ["red@example.com", "red%", "red?x=1", "red#", "red:start", "%72ed", "..%2Fred", "red ü"] {
            let tractor = scene.given("Tractor", "odd", json!({"resourceID": id})).await;
            tractor.change(json!({"seats": 2})).await;
            assert_eq!(scene.cloud.resource(&format!("projects/acme/tractors/{id}")).unwrap()["seats"], 2, "{id}");
            tractor.remove().await;
            assert_eq!(scene.cloud.names(), [TRACTOR], "{id} over {transport}");
        }
    }
}
