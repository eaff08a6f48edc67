//! The Helm chart and the plain manifests, on a real API server. It has no nodes, so a test stands in for the kubelet.

use std::collections::BTreeSet;
use std::fs;

use krmgen_testkit::{Cluster, Manager};
use serde_json::{Value, json};

use crate::cargo::library_manager;
use crate::project::{BOOK, LIBRARY_PROTO, Project, Run, checkout, krmgen};
use crate::release::{
    CHART, IMAGE, SHELF_AND_BOOK, eventually, free_port, helm, http_get, kubectl, library_chart, library_mock, objects,
    run, shared_cluster,
};

const BRACES: &str = r#"Such as {{ .Values.author }} or {{ fail "no" }}."#;

/// A project with the services `depot` and `library` that commits no comments, and its chart.
fn two_services() -> Project {
    let project = Project::started();
    project.append("krmgen.yaml", "comments: false\n");
    project.write("protos/depot.proto", include_str!("matching/depot.proto"));
    project.replace(LIBRARY_PROTO, "Who wrote it.", BRACES);
    project.ok(&["add", "--all"]);
    project.ok(&["chart", "--image", IMAGE]);
    project
}

async fn rendered(project: &Project, flags: &str) -> Vec<Value> {
    let line = format!("template shop-manager {CHART} --namespace shop {flags}");
    objects(&helm(shared_cluster().await, project, &line).await.exits(0).stdout)
}

/// With each role's rules as a set of single rights, however they were grouped.
fn comparable(mut objects: Vec<Value>) -> Vec<Value> {
    let each = |list: &Value| list.as_array().cloned().unwrap_or_else(|| vec![Value::Null]);
    for rules in objects.iter_mut().filter_map(|object| object.get_mut("rules")) {
        let mut rights = BTreeSet::new();
        for rule in each(rules) {
            for (resource, name) in pairs(&each(&rule["resources"]), &each(&rule["resourceNames"])) {
                let rest = pairs(&each(&rule["apiGroups"]), &each(&rule["verbs"]));
                rights.extend(rest.iter().map(|(group, verb)| format!("{verb} {group} {resource} {name}")));
            }
        }
        *rules = json!(rights);
    }
    objects
}

fn pairs(left: &[Value], right: &[Value]) -> Vec<(Value, Value)> {
    left.iter().flat_map(|one| right.iter().map(move |other| (one.clone(), other.clone()))).collect()
}

#[tokio::test]
async fn the_chart_passes_lint_and_refuses_a_wrong_value() {
    let (cluster, project) = (shared_cluster().await, two_services());
    helm(cluster, &project, &format!("lint --strict --with-subcharts {CHART}")).await.exits(0);
    for (setting, named) in [
        ("manager.mode=obsrve", "mode"),
        ("manager.mod=observe", "mod"),
        ("services={libary}", "library"),
        ("shards.count=2,shards.selectors={a}", "not both"),
        ("image=", "krmgen image"),
        ("serviceAccount.create=false", "serviceAccount.name"),
    ] {
        let refusal = helm(cluster, &project, &format!("template shop {CHART} --set {setting}")).await.exits(1);
        assert!(refusal.stderr.contains(named), "{setting}: {}", refusal.stderr);
    }
    project.ok(&["chart"]);
    helm(cluster, &project, &format!("lint {CHART}")).await.exits(0);
}

#[tokio::test]
async fn the_chart_and_the_plain_manifests_agree_for_each_choice_of_services() {
    let project = two_services();
    for (services, kinds) in [("", 3), ("depot", 1), ("library", 2), ("depot,library", 3)] {
        let choose = |flag: String| if services.is_empty() { String::new() } else { flag };
        let settings = "--set serviceAccount.googleServiceAccount=shop@example.com --set manager.resync=0";
        let chart =
            rendered(&project, &format!("{settings} {}", choose(format!("--set services={{{services}}}")))).await;
        let (mut crds, rest): (Vec<_>, _) =
            chart.into_iter().partition(|object| object["kind"] == "CustomResourceDefinition");

        let service = choose(format!("--service {services}"));
        let print = |line: String| objects(&run(krmgen(&project.root, &[]), &project, &line).exits(0).stdout);
        let flags = "--namespace shop --google-service-account shop@example.com -- --resync=0";
        assert_eq!(comparable(rest), comparable(print(format!("manifests --image {IMAGE} {service} {flags}"))));
        for crd in &mut crds {
            let annotations = crd["metadata"].as_object_mut().unwrap().remove("annotations");
            assert_eq!(annotations, Some(json!({"helm.sh/resource-policy": "keep"})));
        }
        assert_eq!((crds.len(), &crds), (kinds, &print(format!("crds {service}"))));
        assert_eq!(json!(crds).to_string().contains("{{ .Values.author }}"), services != "depot");
    }
}

#[tokio::test]
async fn a_release_holds_neither_the_crds_nor_the_roles_of_other_services() {
    let (cluster, project) = (shared_cluster().await, two_services());
    let line = format!("install part {CHART} --set services={{depot}} --dry-run=client --output json");
    let release: Value = serde_json::from_str(&helm(cluster, &project, &line).await.exits(0).stdout).unwrap();
    assert_eq!(release["chart"]["files"].as_array().map_or(0, Vec::len), 0);
    let manifest = release["manifest"].as_str().unwrap();
    assert!(manifest.contains("depotcratestores") && !manifest.contains("librarybooks"), "{manifest}");
}

#[tokio::test]
async fn values_reach_the_pod_and_the_api_server_takes_them() {
    let (cluster, project) = (shared_cluster().await, two_services());
    project.write("values.yaml", include_str!("installing/values.yaml"));
    helm(cluster, &project, &format!("install own {CHART} -n own --create-namespace -f values.yaml")).await.exits(0);
    let get = |what: &str| objects(&kubectl(cluster, &project, &format!("get -n own -o json {what}")).stdout).remove(0);
    let pod = get("deployment/own-shop-manager")["spec"]["template"]["spec"].take();
    let container = &pod["containers"][0];
    let args = [
        "run",
        "--leader-elect",
        "--lease-name=own-shop-manager",
        "--listen=[::]:9000",
        "--credentials=token-file:/run/token/value",
        "--mode=observe",
        "--quota-project=acme",
        "--tenants=/etc/tenants/tenants.yaml",
        "--workers=4",
    ];
    assert_eq!(container["args"], json!(args));
    let names = |list: &Value| list.as_array().unwrap().iter().map(|item| item["name"].clone()).collect::<Value>();
    assert_eq!(names(&container["env"]), json!(["POD_NAMESPACE", "RUST_LOG"]));
    assert_eq!(names(&container["volumeMounts"]), json!(["token", "tenants"]));
    assert_eq!((&pod["serviceAccountName"], &pod["nodeSelector"]["pool"]), (&json!("theirs"), &json!("system")));
    assert_eq!(get("clusterrolebinding/own-shop-manager")["subjects"][0]["name"], "theirs");
    let tenants = get(&format!("configmap/{}", pod["volumes"][1]["configMap"]["name"].as_str().unwrap()));
    let tenants = objects(tenants["data"]["tenants.yaml"].as_str().unwrap());
    assert_eq!(tenants, [json!({"platform": {}, "*": {"within": []}})]);
    assert_eq!(kubectl(cluster, &project, "get crds -o name").stdout, "");
}

#[tokio::test]
async fn each_shard_has_a_deployment_a_lease_and_pods_of_its_own() {
    let project = two_services();
    for (setting, flags) in [
        ("shards.count=2", ["--shard=1/2", "--shard=2/2"]),
        ("shards.selectors={tier=gold,tier!=gold}", ["--selector=tier=gold", "--selector=tier!=gold"]),
    ] {
        let mut deployments = rendered(&project, &format!("--set {setting}")).await;
        deployments.retain(|object| object["kind"] == "Deployment");
        assert_eq!(deployments.len(), 2);
        for ((deployment, flag), number) in deployments.iter().zip(flags).zip(1..) {
            let (name, spec) = (format!("shop-manager-{number}"), &deployment["spec"]);
            let args = &spec["template"]["spec"]["containers"][0]["args"];
            assert_eq!(deployment["metadata"]["name"], name);
            assert_eq!([&args[2], &args[4]], [&format!("--lease-name={name}"), flag]);
            assert_eq!(spec["selector"]["matchLabels"]["app.kubernetes.io/component"], format!("shard-{number}"));
            assert_eq!(spec["selector"]["matchLabels"], spec["template"]["metadata"]["labels"]);
        }
    }
}

#[tokio::test]
async fn secrets_and_config_maps_are_granted_only_where_the_kinds_and_the_values_need_them() {
    let project = two_services();
    project.append(&format!("{BOOK}/resource.yaml"), "outputs: true\nfields: {author: {secret: true}}\n");
    project.ok(&["chart", "--image", IMAGE]);
    let (read, write) = ("get,list,watch secrets", "create,delete,get,list,patch,watch secrets");
    for (settings, expected) in [
        ("services={depot},rbac.outputs=true", vec![]),
        ("services={library}", vec![format!("everywhere: {read}")]),
        ("manager.namespace=team", vec![format!("team: {read}")]),
        ("manager.namespace=team,tenants.team.within={a}", vec![format!("everywhere: {read}")]),
        (
            "rbac.outputs=true",
            vec!["everywhere: create,delete,get,patch configmaps".into(), format!("everywhere: {write}")],
        ),
    ] {
        let mut granted = Vec::new();
        for role in rendered(&project, &format!("--set {settings}")).await {
            let words = |list: &Value| serde_json::from_value::<Vec<String>>(list.clone()).unwrap();
            for rule in role["rules"].as_array().into_iter().flatten() {
                let place = role["metadata"]["namespace"].as_str().unwrap_or("everywhere");
                let sensitive =
                    words(&rule["resources"]).into_iter().filter(|it| it == "secrets" || it == "configmaps");
                granted.extend(sensitive.map(|it| format!("{place}: {} {it}", words(&rule["verbs"]).join(","))));
            }
        }
        granted.sort_by_key(|right| right.ends_with("secrets"));
        assert_eq!(granted, expected, "{settings}");
    }
}

#[test]
fn what_cannot_be_installed_is_refused() {
    let project = Project::started();
    let refusal = |line: &str| project.run_untouched(&line.split(' ').collect::<Vec<_>>()).exits(2).stderr;
    assert!(refusal("chart").contains("krmgen add"));
    project.ok(&["add", "--all"]);
    assert!(refusal("manifests --image a -n shop --service libary").contains("did you mean `library`?"));
    assert!(refusal("manifests --image a -n Shop").contains("lower-case"));
    project.write("mine/values.yaml", "replicas: 2\n");
    assert!(refusal("chart mine").contains("values.yaml"));
}

/// Starts the Deployment's container as a process, with its arguments, its variables and its account's token.
fn start_pod(cluster: &Cluster, project: &Project, deployment: &Value, endpoint: &str) -> Manager {
    let (pod, namespace) = (&deployment["spec"]["template"]["spec"], &deployment["metadata"]["namespace"]);
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let request = format!("create token {} -n {}", text(&pod["serviceAccountName"]), text(namespace));
    let mut kubeconfig: Value = serde_json::from_slice(&fs::read(cluster.kubeconfig()).unwrap()).unwrap();
    kubeconfig["users"][0]["user"] = json!({"token": kubectl(cluster, project, &request).stdout.trim()});
    project.write("kubeconfig", &kubeconfig.to_string());

    let container = &pod["containers"][0];
    let (run, args) = container["args"].as_array().unwrap().split_first().unwrap();
    assert_eq!(run, "run");
    let mut command = Manager::command(library_manager(), cluster, endpoint).args(args.iter().map(text));
    for variable in container["env"].as_array().unwrap() {
        assert_eq!(variable["valueFrom"]["fieldRef"]["fieldPath"], "metadata.namespace");
        command = command.env(text(&variable["name"]), text(namespace));
    }
    command.env("KUBECONFIG", project.root.join("kubeconfig")).start().unwrap()
}

async fn wait_for_probe(container: &Value, probe: &str) {
    let (get, port) = (&container[probe]["httpGet"], &container["ports"][0]);
    assert_eq!(get["port"], port["name"]);
    eventually(probe, || http_get(&port["containerPort"], get["path"].as_str().unwrap())).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_chart_s_manager_reconciles_and_uninstalling_keeps_crds_and_objects() {
    library_manager();
    let (cluster, mock, project) = (Cluster::start().await.unwrap(), library_mock().await, library_chart());
    let port = free_port();
    // Every flag that has a value, but those that a plain-text endpoint rules out.
    let settings = "manager.mode=manage,manager.logFormat=json,manager.namespace=default,manager.resync=5m,\
        manager.credentials=none,manager.quotaProject=acme,manager.deletionPolicy=delete,manager.adoptionPolicy=never,\
        manager.takeOver=all";
    let install = format!(
        "install library-manager {CHART} -n library-system --create-namespace --set image={IMAGE} \
         --set listen.host=127.0.0.1,listen.port={port} --set {settings}"
    );
    helm(&cluster, &project, &install).await.exits(0);
    let deployment = kubectl(&cluster, &project, "get -n library-system -o json deployment/library-manager");
    let deployment = objects(&deployment.stdout).remove(0);
    let mut manager = start_pod(&cluster, &project, &deployment, &mock.url());

    kubectl(&cluster, &project, "wait --for=condition=Established --timeout=2m crds --all");
    let applied = cluster.apply(SHELF_AND_BOOK).await.unwrap();
    for object in &applied {
        object.wait_for_condition("Ready", "True").await.unwrap();
    }
    assert_eq!(mock.names(), ["shelves/sf", "shelves/sf/books/dune"]);
    for probe in ["livenessProbe", "readinessProbe"] {
        wait_for_probe(&deployment["spec"]["template"]["spec"]["containers"][0], probe).await;
    }
    kubectl(&cluster, &project, "get -n library-system lease/library-manager");
    assert!(!manager.log().contains("forbidden"), "{}", manager.log());
    assert!(manager.stop().await.unwrap().success());

    helm(&cluster, &project, "uninstall library-manager -n library-system").await.exits(0);
    let ours = "get deployments,clusterroles -A -o name -l app.kubernetes.io/name=library-manager";
    assert_eq!(kubectl(&cluster, &project, ours).stdout, "");
    // With objects that have finalizers, a deleted CRD would linger too.
    let crds = objects(&kubectl(&cluster, &project, "get crds -o json").stdout).remove(0)["items"].take();
    let crds = crds.as_array().unwrap();
    assert_eq!(crds.len(), 4);
    for object in crds.iter().cloned().chain(applied[1].get().await.unwrap()) {
        assert_eq!(object["metadata"]["deletionTimestamp"], Value::Null, "{object}");
    }
    applied[1].wait_for_condition("Ready", "True").await.unwrap();
    // The same release takes its CRDs back.
    helm(&cluster, &project, &install).await.exits(0);
}

#[tokio::test(flavor = "multi_thread")]
async fn plain_manifests_for_one_kind_are_restricted_and_run_beside_the_crd_of_another() {
    library_manager();
    let (cluster, mock, project) = (Cluster::start().await.unwrap(), library_mock().await, Project::empty());
    let print = |arguments| Run::of(&mut krmgen(&checkout().join("examples/library"), arguments)).exits(0).stdout;
    cluster.install_crds(&objects(&print(&["crds"]))).await.unwrap();
    let manifests = print(&["manifests", "LibraryShelf", "--image", IMAGE, "--namespace", "shop"]);
    // A Pod would have a network of its own.
    project.write("manager.yaml", &manifests.replace("0.0.0.0", "127.0.0.1").replace("8080", &free_port().to_string()));
    kubectl(&cluster, &project, "create namespace shop");
    kubectl(&cluster, &project, "label namespace shop pod-security.kubernetes.io/warn=restricted");
    kubectl(&cluster, &project, "apply --warnings-as-errors -f manager.yaml");
    let deployment = objects(&kubectl(&cluster, &project, "get -n shop -o json deployment/library-manager").stdout);
    let manager = start_pod(&cluster, &project, &deployment[0], &mock.url());

    cluster.apply(SHELF_AND_BOOK).await.unwrap()[0].wait_for_condition("Ready", "True").await.unwrap();
    wait_for_probe(&deployment[0]["spec"]["template"]["spec"]["containers"][0], "readinessProbe").await;
    assert_eq!(mock.names(), ["shelves/sf"]);
    drop(manager);

    kubectl(&cluster, &project, "delete -f manager.yaml");
    kubectl(&cluster, &project, "get libraryshelf/sf librarybook/dune");
}
