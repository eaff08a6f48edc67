//! TLS, tokens and the quota project. Every endpoint is a stub on loopback.

use std::fs;
use std::path::Path;

use krmgen_mock::{Call, Tls};
use krmgen_testkit::tls::{Certificates, TokenStub};
use serde_json::json;
use tempfile::TempDir;

use crate::scene::{Calls, Scene, Setup, Waits};

const CREATE: [&str; 3] = ["GetTractor NOT_FOUND", "CreateTractor", "GetTractor"];
const UPDATE_AND_DELETE: [&str; 5] = ["GetTractor", "UpdateTractor seats", "GetTractor", "GetTractor", "DeleteTractor"];

/// A service behind TLS that takes the token in one file.
struct Secured {
    certificates: Certificates,
    folder: TempDir,
}

impl Secured {
    fn new(token: &str) -> Self {
        let secured = Self { certificates: Certificates::generate().unwrap(), folder: TempDir::new().unwrap() };
        secured.set_token(token);
        secured
    }

    fn set_token(&self, token: &str) {
        fs::write(self.folder.path().join("token"), format!("{token}\n")).unwrap();
    }

    fn setup(&self, trusted: &Certificates) -> Setup {
        let mut setup = Setup::default().with_args(&["--ca-file", trusted.ca_file().to_str().unwrap()]);
        setup.mock.tls = Some(Tls { cert: self.certificates.certificate_file(), key: self.certificates.key_file() });
        setup.mock.require_token = Some(self.folder.path().join("token"));
        setup
    }

    async fn with_token_file(&self, trusted: &Certificates) -> Scene {
        let credentials = format!("token-file:{}", self.folder.path().join("token").display());
        self.setup(trusted).with_args(&["--credentials", &credentials]).start().await
    }

    async fn with_key_file(&self, key: &Path) -> Scene {
        let env = vec![("GOOGLE_APPLICATION_CREDENTIALS", key.display().to_string())];
        Setup { env, ..self.setup(&self.certificates) }.with_args(&["--credentials", "google"]).start().await
    }
}

fn all_bear(calls: &[Call], token: &str) -> bool {
    calls.iter().all(|call| call.authorization == Some(format!("Bearer {token}")))
}

#[tokio::test]
async fn a_whole_life_passes_over_tls_with_a_token_file_that_is_rotated_midway() {
    let secured = Secured::new("first");
    let scene = secured.with_token_file(&secured.certificates).await;
    let tractor = scene.apply("Tractor", "red", json!({})).await;
    tractor.ready().await;
    assert!(all_bear(&scene.cloud.saw(&CREATE).await, "first"));

    secured.set_token("second");
    tractor.change(json!({"seats": 2})).await;
    tractor.remove().await;
    assert!(all_bear(&scene.cloud.saw(&UPDATE_AND_DELETE).await, "second"));
}

#[tokio::test]
async fn a_whole_life_passes_with_a_google_key_file_whose_token_endpoint_fails_once() {
    let (secured, stub) = (Secured::new("granted"), TokenStub::start("granted").await.unwrap());
    stub.fail_once();
    let scene = secured.with_key_file(&stub.key_file()).await;
    let tractor = scene.apply("Tractor", "red", json!({})).await;
    tractor.ready().await;
    scene.cloud.saw(&CREATE).await;
    tractor.change(json!({"seats": 2})).await;
    tractor.remove().await;
    assert!(all_bear(&scene.cloud.saw(&UPDATE_AND_DELETE).await, "granted"));
    assert_eq!(stub.requests(), 2);
    tractor.events_until("UpdateFailed: Update call failed: UNAUTHENTICATED: cannot get Google credentials").await;
}

#[tokio::test]
async fn a_key_file_that_impersonates_sends_the_token_of_the_impersonated_account() {
    let (secured, stub) = (Secured::new("impersonated-own"), TokenStub::start("own").await.unwrap());
    let scene = secured.with_key_file(&stub.impersonating_key_file()).await;
    scene.apply("Tractor", "red", json!({})).await.ready().await;
    assert!(all_bear(&scene.cloud.saw(&CREATE).await, "impersonated-own"));
}

#[tokio::test]
async fn a_tenants_calls_bear_its_own_token_and_never_the_managers() {
    let secured = Secured::new("tenants");
    let [token, own, tenants] = ["token", "own", "tenants.yaml"].map(|name| secured.folder.path().join(name));
    fs::write(&own, "managers").unwrap();
    fs::write(&tenants, json!({"*": {"tokenFile": token}}).to_string()).unwrap();
    let args = ["--credentials", &format!("token-file:{}", own.display()), "--tenants", tenants.to_str().unwrap()];
    let scene = secured.setup(&secured.certificates).with_args(&args).start().await;
    let tractor = scene.apply("Tractor", "red", json!({})).await;
    tractor.ready().await;
    tractor.change(json!({"seats": 2})).await;
    tractor.remove().await;
    assert!(all_bear(&scene.cloud.saw(&[&CREATE[..], &UPDATE_AND_DELETE].concat()).await, "tenants"));
}

#[tokio::test]
async fn an_untrusted_certificate_is_refused() {
    let (secured, strangers) = (Secured::new("token"), Certificates::generate().unwrap());
    let scene = secured.with_token_file(&strangers).await;
    let message = scene.apply("Tractor", "red", json!({})).await.not_ready("UpdateFailed").await;
    assert!(message.contains("invalid peer certificate"), "{message}");
    scene.cloud.saw(&[]).await;
}

#[tokio::test]
async fn every_call_carries_the_quota_project_polls_included() {
    let scene = Setup::default().with_args(&["--quota-project", "billing"]).start().await;
    scene.apply("Barn", "big", json!({"location": "north"})).await.ready().await;
    let calls = scene.cloud.saw(&["GetBarn NOT_FOUND", "CreateBarn", "GetOperation", "GetBarn"]).await;
    assert!(calls.iter().all(|call| call.quota_project.as_deref() == Some("billing")));
}
