//! The local cluster and the processes around it.

use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs};

use krmgen_testkit::{Cluster, Error, Manager, dev};
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::{Client, Config};
use serde_json::{Value, json};

fn widget_crd() -> Value {
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "widgets.example.com"},
        "spec": {
            "group": "example.com",
            "names": {"kind": "Widget", "plural": "widgets"},
            "scope": "Namespaced",
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": {
                "openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true},
            }}],
        },
    })
}

/// The command lines of the processes that mention `folder`.
fn processes_in(folder: &Path) -> Vec<String> {
    let all = String::from_utf8(Command::new("ps").args(["-A", "-ww", "-o", "args"]).output().unwrap().stdout).unwrap();
    all.lines().filter(|line| line.contains(folder.to_str().unwrap())).map(str::to_owned).collect()
}

/// A stand-in for a manager. Another process writes it: a file that this one had open could be busy when run.
fn script(folder: &Path, body: &str) -> std::path::PathBuf {
    let path = folder.join("manager");
    let written =
        Command::new("sh").args(["-c", r#"printf '#!/bin/sh\n%s\n' "$1" > "$0""#]).arg(&path).arg(body).status();
    assert!(written.unwrap().success());
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    path
}

#[tokio::test]
async fn objects_are_served_survive_a_restart_and_go_with_the_cluster() {
    let mut cluster = Cluster::start().await.unwrap();
    cluster.install_crds(&[widget_crd()]).await.unwrap();
    let applied =
        cluster.apply("{apiVersion: example.com/v1, kind: Widget, metadata: {name: w}, spec: {size: 1}}").await;
    let widget = applied.unwrap().remove(0);

    let ready_at = |generation: u32| json!({"status": {"conditions": [{"type": "Ready", "status": "True", "observedGeneration": generation}]}});
    widget.patch(&ready_at(1)).await.unwrap();
    // With no status subresource, each patch makes a generation.
    let current = ready_at(3);
    let (ready, patched) = tokio::join!(widget.wait_for_condition("Ready", "True"), widget.patch(&current));
    patched.unwrap();
    assert_eq!(ready.unwrap()["metadata"]["generation"], 3);

    cluster.restart_api_server().await.unwrap();
    let size = cluster.kubectl().args(["get", "widget", "w", "-o", "jsonpath={.spec.size}"]).output().unwrap();
    assert_eq!(size.stdout, b"1", "{size:?}");
    widget.delete().await.unwrap();
    widget.wait_until_gone().await.unwrap();
    assert!(matches!(cluster.apply("kind: Widget").await, Err(Error::Manifest { .. })));

    let folder = cluster.kubeconfig().parent().unwrap().to_owned();
    assert!(!processes_in(&folder).is_empty());
    drop(cluster);
    assert_eq!(processes_in(&folder), [""; 0]);
    assert!(!folder.exists());
}

#[tokio::test]
async fn the_controller_manager_collects_garbage() {
    let cluster = Cluster::start_with_controller_manager().await.unwrap();
    let map = |metadata| json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata});
    let owner = cluster.apply_value(&map(json!({"name": "owner"}))).await.unwrap();
    let uid = owner.get().await.unwrap().unwrap()["metadata"]["uid"].take();
    let reference = json!({"apiVersion": "v1", "kind": "ConfigMap", "name": "owner", "uid": uid});
    let dependent = cluster.apply_value(&map(json!({"name": "owned", "ownerReferences": [reference]}))).await.unwrap();
    owner.delete().await.unwrap();
    dependent.wait_until_gone().await.unwrap();
}

#[tokio::test]
async fn a_manager_gets_the_cluster_and_no_credentials_and_can_be_stopped_killed_and_restarted() {
    let (cluster, folder) = (Cluster::start().await.unwrap(), tempfile::tempdir().unwrap());
    let body = r#"trap 'exit 7' TERM
        test -n "$GOOGLE_APPLICATION_CREDENTIALS" && ! test -e "$GOOGLE_APPLICATION_CREDENTIALS" || exit 1
        echo "$* in $KUBECONFIG as $ROLE"; echo started >&2
        while sleep 0.1; do :; done"#;
    let command = Manager::command(script(folder.path(), body), &cluster, "http://127.0.0.1:1");
    let mut manager = command.args(["--resync", "1s"]).env("ROLE", "tester").start().unwrap();
    manager.wait_for_log("started").await.unwrap();
    let run = format!(
        "run --endpoint http://127.0.0.1:1 --resync 1s in {} as tester\nstarted\n",
        cluster.kubeconfig().display()
    );
    assert_eq!(manager.stop().await.unwrap().code(), Some(7));

    manager.restart().await.unwrap();
    manager.wait_for_log("started").await.unwrap();
    manager.kill().await.unwrap();
    assert_eq!(manager.log(), run.repeat(2));
    assert!(matches!(manager.wait_for_log("more").await, Err(Error::Exited { .. })));
}

/// Runs itself a second time, as the owner that is killed.
#[tokio::test]
async fn nothing_outlives_an_owner_that_is_killed() {
    const OWNED_MANAGER: &str = "KRMGEN_TEST_OWNED_MANAGER";
    if let Some(binary) = env::var_os(OWNED_MANAGER) {
        let cluster = Cluster::start().await.unwrap();
        let _manager = Manager::start(binary, &cluster, "http://127.0.0.1:1").unwrap();
        println!("owning");
        std::io::stdin().read_to_end(&mut Vec::new()).unwrap();
        return;
    }
    let (temporary, scripts) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let mut owner = Command::new(env::current_exe().unwrap())
        .args(["--exact", "cluster::nothing_outlives_an_owner_that_is_killed", "--nocapture"])
        .env(OWNED_MANAGER, script(scripts.path(), "trap '' TERM; while sleep 0.1; do :; done"))
        .env("TMPDIR", temporary.path())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut output = BufReader::new(owner.stdout.take().unwrap()).lines();
    assert!(output.any(|line| line.unwrap().ends_with("owning")));
    let remains = || {
        let files = fs::read_dir(temporary.path()).unwrap().map(|entry| entry.unwrap().path().display().to_string());
        files.chain(processes_in(temporary.path())).chain(processes_in(scripts.path())).collect::<Vec<_>>()
    };
    for program in ["etcd --data-dir", "kube-apiserver --etcd-servers", "manager run"] {
        assert!(remains().iter().any(|line| line.contains(program)), "{program}");
    }

    owner.kill().unwrap();
    owner.wait().unwrap();
    let cleaned = tokio::time::timeout(Duration::from_mins(2), async {
        while !remains().is_empty() {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    });
    assert!(cleaned.await.is_ok(), "{:#?}", remains());
}

#[tokio::test]
async fn dev_serves_the_crds_until_the_manager_ends() {
    let folder = tempfile::tempdir().unwrap();
    let (kubeconfig, seen) = (folder.path().join("dev/kubeconfig"), folder.path().join("seen"));
    let body = r#"until test -e "$4"; do sleep 0.1; done; exit 3"#;
    let setup = dev::Setup {
        build: dev::Build { crds: vec![widget_crd()], apis: Vec::new(), manager: script(folder.path(), body) },
        rebuilds: None,
        manager_args: vec![seen.display().to_string()],
        kubeconfig: kubeconfig.clone(),
        service: dev::Service::Mock { call_log: folder.path().join("dev/calls.jsonl") },
    };
    let running = tokio::spawn(dev::run(setup));
    while !kubeconfig.exists() {
        assert!(!running.is_finished(), "{:?}", running.await);
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    let parsed = Kubeconfig::read_from(&kubeconfig).unwrap();
    let mut config = Config::from_custom_kubeconfig(parsed, &KubeConfigOptions::default()).await.unwrap();
    config.proxy_url = None;
    let served = Client::try_from(config).unwrap().list_api_group_resources("example.com/v1").await.unwrap();
    assert_eq!(served.resources[0].kind, "Widget");

    fs::write(seen, "").unwrap();
    assert!(matches!(running.await.unwrap(), Err(Error::Exited { status, .. }) if status.code() == Some(3)));
    assert!(!kubeconfig.exists() && folder.path().join("dev/calls.jsonl").exists());
}
