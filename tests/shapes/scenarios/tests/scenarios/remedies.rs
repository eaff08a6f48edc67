//! No cluster, no credentials, a missing CRD and a missing permission each give one line that says what to do.

use krmgen_mock::{Code, Fault, Options};
use krmgen_testkit::{Cluster, Manager};
use serde_json::json;
use shapes_manager::KINDS;
use tokio::net::TcpSocket;

use crate::scene::{
    MANAGER, Output, Scene, Stage, TRACTOR, Waits, farm_api, farm_crds, farm_mock, manifest, run_manager,
};

const GRANT_ROLE: &str = "grant that with a role; `krmgen rbac --service-account NAMESPACE:NAME` prints the manager's";
const GRANT_PERMISSION: &str = "PERMISSION_DENIED: no role; grant the caller that permission in the service";

/// Runs with a tractor's manifest as the input.
async fn command(files: &[(&str, &str)], args: &[&[&str]]) -> Output {
    let tractor = manifest("Tractor", "red", json!({})).to_string();
    run_manager(&[files, &[("-", &tractor)]].concat(), &args.concat()).await
}

#[track_caller]
fn assert_fails_with(output: &Output, cause: &str, remedy: &str) {
    let Output { code, stdout, stderr } = output;
    assert!(*code == 2 && stdout.is_empty() && stderr.lines().count() == 1, "{code}: {stdout}{stderr}");
    assert!(stderr.starts_with("error: ") && stderr.contains(cause) && stderr.contains(remedy), "{stderr}");
}

#[track_caller]
fn assert_blocked_with(output: &Output, cause: &str, remedy: &str) {
    let reason = output.changes()[0]["reason"].as_str().unwrap_or_default().to_owned();
    assert!(reason.lines().count() == 1 && reason.contains(cause) && reason.contains(remedy), "{}", output.stdout);
}

const PLAN: &[&str] = &["plan", "-f", "-", "-o", "json"];
const PLAN_LIVE: &[&str] = &["plan", "-f", "-", "-o", "json", "--live"];
const EXPORT: &[&str] = &["export", "FarmTractor", TRACTOR];

#[tokio::test]
async fn no_cluster() {
    let cloud = farm_mock(Options::default()).await;
    let url = cloud.url();
    // It holds a port, and does not listen on it.
    let closed = TcpSocket::new_v4().unwrap();
    closed.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let down = json!({
        "current-context": "c", "contexts": [{"name": "c", "context": {"cluster": "c"}}],
        "clusters": [{"name": "c", "cluster": {"server": format!("http://{}", closed.local_addr().unwrap())}}],
    });
    let files = [("down", &*down.to_string()), ("broken", "users:\n- token: hush\n  : [")];
    for start in [&["run"], PLAN_LIVE] {
        let start = [start, &["--endpoint", &url]].concat();
        assert_fails_with(&command(&files, &[&start]).await, "no cluster found", "pass --kubeconfig");
        let broken = command(&files, &[&start, &["--kubeconfig", "broken"]]).await;
        assert_fails_with(&broken, "no cluster found", "pass --kubeconfig");
        assert!(!broken.stderr.contains("hush"), "{}", broken.stderr);
        let down = command(&files, &[&start, &["--kubeconfig", "down"]]).await;
        assert_fails_with(&down, "Connection refused", "check that the cluster is up");
    }
}

#[tokio::test]
async fn no_credentials() {
    let (stage, cloud) = (Stage::shared().await, farm_mock(Options::default()).await);
    let home = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "no-credentials"}});
    stage.cluster.apply_value(&home).await.unwrap();
    let mut tractor = manifest("Tractor", "red", json!({}));
    tractor["metadata"]["namespace"] = "no-credentials".into();
    let tractor = stage.cluster.apply_value(&tractor).await.unwrap();
    // No call gets as far as the connection.
    let url = format!("https://{}", cloud.address());
    let cases = [
        ("google", "cannot get Google credentials", "point GOOGLE_APPLICATION_CREDENTIALS at a valid key file"),
        ("token-file:missing", "cannot read the token file missing", "put a token there"),
    ];
    for (source, cause, remedy) in cases {
        let args = ["--endpoint", &url, "--credentials", source];
        assert_fails_with(&command(&[], &[&["export", "--parent", "projects/acme"], &args]).await, cause, remedy);
        assert_blocked_with(&command(&[], &[PLAN, &args]).await, cause, remedy);
        let run = Manager::command(MANAGER, &stage.cluster, &url).args(["--credentials", source]);
        let mut manager = run.args(["--namespace", "no-credentials"]).start().unwrap();
        manager.wait_for_log(remedy).await.unwrap();
        assert!(manager.log().lines().any(|line| line.contains(cause) && line.contains(remedy)), "{}", manager.log());
    }
    assert!(tractor.not_ready("UpdateFailed").await.contains("or pass other --credentials"));
    assert!(cloud.calls().is_empty());
}

#[tokio::test]
async fn credentials_that_the_service_rejects_or_that_lack_a_permission() {
    let scene = Scene::start().await;
    let (url, refusal) = (scene.cloud.url(), Fault { message: Some("no role".into()), ..Fault::on("GetTractor") });
    let cases = [
        (Code::Unauthenticated, "UNAUTHENTICATED: no role; pass --credentials that the service accepts"),
        (Code::PermissionDenied, GRANT_PERMISSION),
    ];
    for (code, remedy) in cases {
        scene.cloud.set_faults([Fault { code: Some(code), ..refusal.clone() }]).unwrap();
        assert_fails_with(&command(&[], &[EXPORT, &["--endpoint", &url]]).await, TRACTOR, remedy);
        assert!(scene.predict(&[manifest("Tractor", "red", json!({}))], &[]).await[0].contains(remedy));
    }
    let message = scene.apply("Tractor", "red", json!({})).await.not_ready("UpdateFailed").await;
    assert!(message.contains(GRANT_PERMISSION), "{message}");
}

#[tokio::test]
async fn a_missing_crd() {
    let (cluster, cloud) = (Cluster::start().await.unwrap(), farm_mock(Options::default()).await);
    let args = ["--endpoint", &cloud.url(), "--kubeconfig", cluster.kubeconfig().to_str().unwrap()];
    let crd = |kind| farm_crds().into_iter().find(|crd| crd["spec"]["names"]["kind"] == kind).unwrap();
    let mut manager = Manager::start(MANAGER, &cluster, &cloud.url()).unwrap();
    manager.wait_for_log("no CRD is installed; apply the output of `krmgen crds`").await.unwrap();

    cluster.install_crds(&[crd("FarmEgg")]).await.unwrap();
    manager.restart().await.unwrap();
    manager.wait_for_log("installed; to manage another, apply the output of `krmgen crds KIND`").await.unwrap();
    let output = command(&[], &[PLAN_LIVE, &args]).await;
    assert_blocked_with(&output, "no CRD for FarmTractor", "apply the output of `krmgen crds FarmTractor`");
    let along =
        command(&[("crd.json", &crd("FarmTractor").to_string())], &[PLAN_LIVE, &args, &["-f", "crd.json"]]).await;
    assert_eq!(along.changes()[0]["action"], "create");
}

#[tokio::test]
async fn a_missing_role() {
    let (cluster, cloud) = (&Stage::shared().await.cluster, farm_mock(Options::default()).await);
    let nobody = cluster.account("nobody", &[]).await.unwrap();
    let args = ["--endpoint", &cloud.url(), "--kubeconfig", nobody.kubeconfig().to_str().unwrap()];
    assert_fails_with(&command(&[], &[&["run"], &args]).await, "cannot list customresourcedefinitions", GRANT_ROLE);
    assert_fails_with(&command(&[], &[PLAN_LIVE, &args]).await, "cannot read FarmTractor default/red", GRANT_ROLE);

    // The role of one kind lets the manager start, and watch no other.
    let definitions = farm_api(KINDS[0].descriptors()).definitions;
    let eggs: Vec<_> = definitions.into_iter().filter(|definition| definition.kind == "FarmEgg").collect();
    let account = cluster.manager_account("eggs-only", &eggs).await.unwrap();
    let run = Manager::command(MANAGER, cluster, &cloud.url()).account(&account).args(["--namespace", "default"]);
    run.start().unwrap().wait_for_log(GRANT_ROLE).await.unwrap();
}
