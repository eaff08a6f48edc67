//! Headers from files, mutual TLS, client credentials, and an endpoint for each service. Every server is on loopback.

use std::fs;
use std::path::PathBuf;

use krmgen_mock::{Call, Code, Fault, Mock, Options};
use krmgen_testkit::Object;
use krmgen_testkit::tls::{Certificates, ClientCertificate, OAuth2Stub};
use serde_json::json;
use tempfile::TempDir;

use crate::scene::{Calls, Output, Scene, Setup, TRACTOR, Waits, fail_once, manifest, run_manager, village_api};

const TRANSPORTS: [&str; 2] = ["grpc", "rest"];
const CREATE: [&str; 3] = ["GetTractor NOT_FOUND", "CreateTractor", "GetTractor"];
const UPDATE: [&str; 3] = ["GetTractor", "UpdateTractor seats", "GetTractor"];
const DELETE: [&str; 2] = ["GetTractor", "DeleteTractor"];

/// The files and flags of a manager whose service is behind TLS.
struct Client {
    certificates: Certificates,
    folder: TempDir,
    args: Vec<String>,
}

impl Client {
    fn over(transport: &str) -> Self {
        let (certificates, folder) = (Certificates::generate().unwrap(), TempDir::new().unwrap());
        let trusted = folder.path().join("ca");
        fs::copy(certificates.ca_file(), &trusted).unwrap();
        let args = ["--transport", transport, "--ca-file", trusted.to_str().unwrap(), "--credentials", "none"]
            .map(String::from)
            .into();
        Self { certificates, folder, args }
    }

    /// `DIR` stands for the folder of its files.
    fn with(mut self, flags: &str) -> Self {
        let folder = self.folder.path().to_str().unwrap();
        self.args.extend(flags.split_whitespace().map(|word| word.replace("DIR", folder)));
        self
    }

    fn with_oauth2(self, stub: &OAuth2Stub) -> Self {
        self.with("--credentials farm=oauth2 --oauth2-client-id my:id --oauth2-client-secret-file DIR/secret")
            .with(&format!("--oauth2-token-url {}", stub.url()))
    }

    fn write(&self, name: &str, text: &str) -> PathBuf {
        let path = self.folder.path().join(name);
        fs::write(&path, text).unwrap();
        path
    }

    fn issue(&self, name: &str) -> ClientCertificate {
        let issued = self.certificates.client(name).unwrap();
        self.write(&format!("{name}.crt"), &issued.certificate_pem);
        self.write(&format!("{name}.key"), &issued.key_pem);
        issued
    }

    /// With all that the manager and its libraries can log.
    async fn start(&self, mock: Options) -> Scene {
        let mock = Options { tls: Some(self.certificates.server()), ..mock };
        Setup { mock, args: self.args.clone(), env: vec![("RUST_LOG", "trace".into())], ..Setup::default() }
            .start()
            .await
    }

    async fn command(&self, cloud: &Mock, words: &str) -> Output {
        let mut tractor = manifest("Tractor", "red", json!({"seats": 9}));
        tractor["metadata"]["annotations"] = json!({"example.com/project-id": "acme"});
        let url = cloud.url();
        let args = words.split(' ').chain(["--endpoint", &url]).chain(self.args.iter().map(String::as_str));
        run_manager(&[("-", &tractor.to_string())], &args.collect::<Vec<_>>()).await
    }

    /// Runs `plan` and `export` on the tractor, and returns all that they printed.
    async fn plan_and_export(&self, cloud: &Mock, codes: [i32; 2]) -> String {
        let plan = self.command(cloud, "plan -f -").await;
        let export = self.command(cloud, &format!("export FarmTractor {TRACTOR}")).await;
        let printed = [plan.stdout, plan.stderr, export.stdout, export.stderr].concat();
        assert_eq!([plan.code, export.code], codes, "{printed}");
        printed
    }
}

fn assert_all_have(calls: &[Call], name: &str, value: &str) {
    let sent: Vec<_> = calls.iter().map(|call| call.headers.get(name).map(|sent| sent.to_str().unwrap())).collect();
    assert!(!sent.is_empty() && sent.iter().all(|sent| *sent == Some(value)), "{name}: {sent:?}");
}

fn assert_all_present(calls: &[Call], certificate: &ClientCertificate) {
    assert!(!calls.is_empty() && calls.iter().all(|call| call.client_certificate.as_ref() == Some(&certificate.der)));
}

/// Has the service fail an edit with `echo`, and returns what the status, `plan` and `export` then show.
async fn echoed(client: &Client, scene: &Scene, tractor: &Object, echo: &str) -> String {
    let message = Some(format!("you sent {echo}"));
    scene.cloud.set_faults([Fault { code: Some(Code::PermissionDenied), message, ..Fault::on("GetTractor") }]).unwrap();
    tractor.edit(json!({"seats": 3})).await;
    let status = tractor.not_ready("UpdateFailed").await;
    let printed = client.plan_and_export(&scene.cloud, [2, 2]).await;
    assert!(status.contains("you sent <redacted>") && printed.contains("you sent <redacted>"), "{status}\n{printed}");
    scene.cloud.set_faults([]).unwrap();
    status + &printed
}

/// Of an object that has been deleted. `shown` is what else was seen of it.
async fn assert_hidden(scene: &Scene, object: &Object, shown: &str, secrets: &[&str]) {
    let (log, events) = (scene.manager.log(), object.events_until("Deleted").await.join("\n"));
    assert!(log.contains("TRACE"));
    for secret in secrets {
        for (place, text) in [("log", log.as_str()), ("events", &events), ("output", shown)] {
            assert_eq!(text.lines().find(|line| line.contains(secret)), None, "in the {place}");
        }
    }
}

#[tokio::test]
async fn a_life_passes_with_a_header_whose_file_is_rotated_midway() {
    for transport in TRANSPORTS {
        let client = Client::over(transport).with("--header X-Api-Key=@DIR/key --header village:x-other=@DIR/key");
        let file = client.write("key", "first-key\n");
        let scene =
            client.start(Options { require_headers: vec![("x-api-key".into(), file)], ..Options::default() }).await;
        let tractor = scene.apply("Tractor", "red", json!({})).await;
        tractor.ready().await;
        let calls = scene.cloud.saw(&CREATE).await;
        assert_all_have(&calls, "x-api-key", "first-key");
        assert!(calls.iter().all(|call| call.authorization.is_none() && !call.headers.contains_key("x-other")));

        client.write("key", "\u{feff}second-key\r\n");
        let mut shown = tractor.change(json!({"seats": 2})).await.to_string();
        scene.cloud.saw(&UPDATE).await.iter().for_each(|call| assert_eq!(call.headers["x-api-key"], "second-key"));
        shown += &client.plan_and_export(&scene.cloud, [1, 0]).await;
        shown += &echoed(&client, &scene, &tractor, "second-key").await;
        tractor.remove().await;
        assert_all_have(&scene.cloud.calls(), "x-api-key", "second-key");
        assert!(scene.cloud.names().is_empty());
        assert_hidden(&scene, &tractor, &shown, &["first-key", "second-key"]).await;
    }
}

#[tokio::test]
async fn a_life_passes_with_a_client_certificate_that_is_rotated_before_its_key() {
    for transport in TRANSPORTS {
        let client = Client::over(transport).with("--client-cert DIR/own.crt --client-key DIR/own.key");
        let (first, second) = (client.issue("own"), client.certificates.client("own").unwrap());
        let mut scene =
            client.start(Options { client_ca: Some(client.certificates.ca_file()), ..Options::default() }).await;
        let tractor = scene.apply("Tractor", "red", json!({})).await;
        tractor.ready().await;
        assert_all_present(&scene.cloud.saw(&CREATE).await, &first);

        client.write("own.crt", &format!("\u{feff}{}", second.certificate_pem.replace('\n', "\r\n")));
        tractor.change(json!({"seats": 2})).await;
        assert_all_present(&scene.cloud.saw(&UPDATE).await, &first);
        scene.manager.wait_for_log("give a certificate and its own key").await.unwrap();

        client.write("own.key", &second.key_pem);
        let mut shown = tractor.change(json!({"seats": 3})).await.to_string();
        assert_all_present(&scene.cloud.saw(&UPDATE).await, &second);
        shown += &client.plan_and_export(&scene.cloud, [1, 0]).await;
        assert_all_present(&scene.cloud.take_calls(), &second);
        tractor.remove().await;
        assert_all_present(&scene.cloud.saw(&DELETE).await, &second);
        // The first line of a key is mostly the same in all.
        let keys = [&first, &second].map(|issued| issued.key_pem.lines().nth(2).unwrap());
        assert_hidden(&scene, &tractor, &shown, &keys).await;
    }
}

#[tokio::test]
async fn a_service_that_wants_a_client_certificate_takes_no_call_without_one() {
    for transport in TRANSPORTS {
        let client = Client::over(transport);
        let scene =
            client.start(Options { client_ca: Some(client.certificates.ca_file()), ..Options::default() }).await;
        let message = scene.apply("Tractor", "red", json!({})).await.not_ready("UpdateFailed").await;
        assert!(message.contains("the connection to https://127.0.0.1"), "{message}");
        scene.cloud.saw(&[]).await;
    }
}

#[tokio::test]
async fn a_new_authority_in_the_ca_file_is_trusted_without_a_restart() {
    for transport in TRANSPORTS {
        let (client, strangers) = (Client::over(transport), Certificates::generate().unwrap());
        client.write("ca", &fs::read_to_string(strangers.ca_file()).unwrap());
        let scene = client.start(Options::default()).await;
        let tractor = scene.apply("Tractor", "red", json!({})).await;
        assert!(tractor.not_ready("UpdateFailed").await.contains("invalid peer certificate"));
        client.write("ca", &fs::read_to_string(client.certificates.ca_file()).unwrap());
        tractor.ready().await;
    }
}

#[tokio::test]
async fn a_life_passes_with_oauth2_whose_token_is_revoked_and_whose_secret_is_rotated() {
    const SECRETS: [&str; 2] = ["first-secret+&=:", "second-secret"];
    for transport in TRANSPORTS {
        let client = Client::over(transport).with("--oauth2-scope read --oauth2-scope write --oauth2-audience farm");
        let stub = OAuth2Stub::start(&client.certificates.server(), SECRETS[0]).await.unwrap();
        let client = client.with_oauth2(&stub);
        client.write("secret", &format!("{}\n", SECRETS[0]));
        let scene = client.start(Options { require_token: Some(stub.token_file()), ..Options::default() }).await;
        let tractor = scene.apply("Tractor", "red", json!({})).await;
        tractor.ready().await;
        assert_all_have(&scene.cloud.saw(&CREATE).await, "authorization", "Bearer access-token-1");
        let [request] = &stub.requests()[..] else { panic!("one token serves all calls") };
        assert_eq!(request.basic, Some(("my:id".into(), SECRETS[0].into())));
        assert_eq!(
            json!(request.form),
            json!({"grant_type": "client_credentials", "scope": "read write", "audience": "farm"})
        );

        stub.revoke().unwrap();
        tractor.change(json!({"seats": 2})).await;
        let calls = scene.cloud.saw(&[&["GetTractor UNAUTHENTICATED"][..], &UPDATE].concat()).await;
        assert_all_have(&calls[1..], "authorization", "Bearer access-token-2");

        stub.set_secret(SECRETS[1]);
        client.write("secret", &format!("\u{feff}{}\r\n", SECRETS[1]));
        let mut shown = tractor.change(json!({"seats": 4})).await.to_string();
        assert_all_have(&scene.cloud.saw(&UPDATE).await, "authorization", "Bearer access-token-3");

        shown += &client.plan_and_export(&scene.cloud, [1, 0]).await;
        tractor.remove().await;
        assert!(scene.cloud.names().is_empty());
        assert!(stub.requests()[2..].iter().all(|request| request.basic.as_ref().unwrap().1 == SECRETS[1]));
        assert!(!tractor.events_until("Deleted").await.concat().contains("Failed"));
        assert_hidden(&scene, &tractor, &shown, &["first-secret", "second-secret", "access-token-"]).await;
    }
}

#[tokio::test]
async fn an_oauth2_token_is_renewed_unasked_and_outlasts_a_secret_that_is_refused() {
    let client = Client::over("grpc").with("--oauth2-client-auth post");
    let stub = OAuth2Stub::start(&client.certificates.server(), "right-secret").await.unwrap();
    let client = client.with_oauth2(&stub);
    client.write("secret", "wrong-secret");
    let scene = client.start(Options { require_token: Some(stub.token_file()), ..Options::default() }).await;
    let tractor = scene.apply("Tractor", "red", json!({})).await;
    let mut shown = tractor.not_ready("UpdateFailed").await;
    assert!(shown.contains("cannot get an OAuth2 token") && shown.contains("(invalid_client)"), "{shown}");
    shown += &client.plan_and_export(&scene.cloud, [2, 2]).await;

    stub.set_lifetime(0);
    client.write("secret", "right-secret");
    tractor.ready().await;
    let tokens: Vec<_> = scene.cloud.saw(&CREATE).await.into_iter().filter_map(|call| call.authorization).collect();
    assert_eq!(tokens, [1, 2, 3].map(|number| format!("Bearer access-token-{number}")));
    assert!(stub.requests().iter().all(|request| request.basic.is_none() && request.form["client_id"] == "my:id"));

    stub.set_lifetime(3600);
    tractor.change(json!({"seats": 2})).await;
    scene.cloud.saw(&UPDATE).await;
    client.write("secret", "wrong-secret");
    tractor.remove().await;
    assert_all_have(&scene.cloud.saw(&DELETE).await, "authorization", "Bearer access-token-4");
    assert!(scene.manager.log().contains("using the last token until it expires"));
    assert_hidden(&scene, &tractor, &shown, &["wrong-secret", "right-secret", "access-token-"]).await;
}

#[tokio::test]
async fn each_service_has_its_own_endpoint_and_credentials() {
    for transport in TRANSPORTS {
        let village = Mock::start(vec![village_api()], Options::default()).await.unwrap();
        let flags = format!("--endpoint village={} --credentials farm=token-file:DIR/token", village.url());
        let client = Client::over(transport).with(&flags);
        let token = client.write("token", "\u{feff}farm-token\r\n");
        let scene = client.start(Options { require_token: Some(token), ..Options::default() }).await;
        scene.apply("VillageHall", "old", json!({})).await.ready().await;
        scene.apply("Tractor", "red", json!({})).await.ready().await;
        assert_all_have(&scene.cloud.saw(&CREATE).await, "authorization", "Bearer farm-token");
        assert_eq!(village.names(), ["projects/acme/halls/old"]);
        assert!(village.calls().iter().all(|call| call.authorization.is_none()));

        let misspelt = client.with(&format!("--endpoint vilage={}", village.url()));
        let printed = misspelt.plan_and_export(&scene.cloud, [2, 2]).await;
        assert!(printed.contains(r#""vilage", which is not built in; the services are farm, village"#), "{printed}");
    }
}

#[tokio::test]
async fn a_hook_sets_headers_and_its_secret_one_stays_out_of_errors() {
    for transport in TRANSPORTS {
        let client = Client::over(transport);
        let scene = client.start(Options::default()).await;
        let message = Some("open-sesame was declared".into());
        scene.cloud.set_faults([Fault { message, ..fail_once("CreateFeed", Code::PermissionDenied) }]).unwrap();
        let feed = scene.apply("Feed", "oats", json!({})).await;
        feed.ready().await;
        let creates = scene.cloud.saw_writes(&["CreateFeed PERMISSION_DENIED", "CreateFeed"]).await;
        assert_all_have(&creates, "x-reason", "declared");
        assert_all_have(&creates, "x-approval", "open-sesame");
        let shown = feed.events_until("UpdateFailed").await.concat() + &scene.manager.log();
        assert!(shown.contains("<redacted> was declared") && !shown.contains("open-sesame"));
    }
}

#[tokio::test]
async fn a_tenant_sends_its_own_header_and_certificate_and_none_of_the_managers() {
    for (transport, has_certificate) in TRANSPORTS.into_iter().flat_map(|it| [(it, true), (it, false)]) {
        let flags =
            "--header x-admin=@DIR/admin --client-cert DIR/own.crt --client-key DIR/own.key --tenants DIR/tenants";
        let client = Client::over(transport).with(flags);
        client.write("admin", "admin-key");
        let (_, teams) = (client.issue("own"), client.issue("team"));
        let mut tenant = json!({"headerFiles": {"x-team": client.write("team", "team-key")}});
        if has_certificate {
            tenant["clientCert"] = json!(client.folder.path().join("team.crt"));
            tenant["clientKey"] = json!(client.folder.path().join("team.key"));
        }
        client.write("tenants", &json!({"*": tenant}).to_string());
        let scene =
            client.start(Options { client_ca: Some(client.certificates.ca_file()), ..Options::default() }).await;
        let tractor = scene.apply("Tractor", "red", json!({})).await;
        if has_certificate {
            let calls = scene.cloud.saw(&CREATE).await;
            assert_all_present(&calls, &teams);
            assert_all_have(&calls, "x-team", "team-key");
            assert!(calls.iter().all(|call| !call.headers.contains_key("x-admin")));
        } else {
            assert!(tractor.not_ready("UpdateFailed").await.contains("the connection to"));
            scene.cloud.saw(&[]).await;
        }
    }
}
