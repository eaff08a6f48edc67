//! `krmgen rbac`. The fixtures and scenarios show that the role is enough; these show that it is no more.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use krmgen_testkit::{Account, Cluster};
use serde_json::Value;

use crate::project::{Run, checkout, krmgen};

fn manifests(project: &str, arguments: &[&str]) -> Vec<Value> {
    let run = Run::of(krmgen(&checkout().join(project), &["rbac"]).args(arguments)).exits(0);
    krmgen_yaml::parse(&run.stdout).unwrap().into_iter().map(|document| document.value).collect()
}

/// The resources in the controller's `ClusterRole`, less subresources.
fn reach(project: &str, kind: &str) -> String {
    let role = manifests(project, &[kind]).remove(0);
    let resources = role["rules"].as_array().unwrap().iter().flat_map(|rule| rule["resources"].as_array().unwrap());
    let resources: BTreeSet<_> = resources.filter_map(Value::as_str).filter(|name| !name.contains('/')).collect();
    Vec::from_iter(resources).join(" ")
}

#[test]
fn secrets_namespaces_and_referents_are_granted_only_where_a_kind_needs_them() {
    let shapes = |kind| reach("tests/shapes", kind);
    assert_eq!(shapes("FarmBreed"), "customresourcedefinitions events farmbreeds");
    assert_eq!(shapes("FarmPasture"), "customresourcedefinitions events farmpastures namespaces");
    assert_eq!(
        shapes("FarmTractor"),
        "customresourcedefinitions events farmbarns farmpastures farmtractors garages namespaces secrets"
    );
    assert_eq!(shapes("Auction"), "auctions farmbarns secrets");
    assert_eq!(reach("examples/operator", "Census"), "censuses");
}

#[test]
fn a_service_account_needs_its_namespace() {
    let run = Run::of(&mut krmgen(&checkout().join("tests/shapes"), &["rbac", "--service-account", "manager"]));
    assert!(run.exits(2).stderr.contains("a namespace and a name"));
}

fn can(cluster: &Cluster, kubeconfig: &Path, question: &str) -> bool {
    let mut kubectl = cluster.kubectl();
    let run = Run::of(kubectl.env("KUBECONFIG", kubeconfig).args(["auth", "can-i"]).args(question.split(' ')));
    assert!(run.stdout.starts_with("yes") || run.stdout.starts_with("no"), "{run:?}");
    run.stdout.starts_with("yes")
}

/// An account with one of Kubernetes' own roles.
async fn holder_of(cluster: &Cluster, role: &str) -> Account {
    let binding = serde_json::json!({
        "apiVersion": "rbac.authorization.k8s.io/v1", "kind": "RoleBinding", "metadata": {"name": role},
        "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": role},
        "subjects": [{"kind": "ServiceAccount", "namespace": "default", "name": role}],
    });
    cluster.account(role, &[binding]).await.unwrap()
}

#[tokio::test]
async fn the_api_server_grants_what_is_needed_and_refuses_the_rest() {
    let cluster = Cluster::start_with_controller_manager().await.unwrap();
    let crds = Run::of(&mut krmgen(&checkout().join("examples/library"), &["crds"])).exits(0).stdout;
    let crds: Vec<_> = krmgen_yaml::parse(&crds).unwrap().into_iter().map(|document| document.value).collect();
    cluster.install_crds(&crds).await.unwrap();
    let rbac = manifests("examples/library", &["LibraryShelf", "--service-account", "default:manager"]);
    let manager = cluster.account("manager", &rbac).await.unwrap();
    for (question, expected) in [
        ("patch libraryshelves -A", true),
        ("patch libraryshelves --subresource=status -A", true),
        ("patch leases", true),
        ("update leases", false),
        ("update libraryshelves --subresource=finalizers", false),
        ("get crd/libraryshelves.library.example.com", true),
        ("create libraryshelves", false),
        ("delete libraryshelves", false),
        ("list librarybooks", false),
        ("get secrets", false),
        ("patch leases -n kube-system", false),
        ("patch crd/libraryshelves.library.example.com", false),
    ] {
        assert_eq!(can(&cluster, manager.kubeconfig(), question), expected, "{question}");
    }

    for (role, granted, refused) in [
        ("view", "list libraryshelves", "create libraryshelves"),
        ("edit", "delete libraryshelves", "patch libraryshelves --subresource=status"),
        ("admin", "create libraryshelves", "create librarybooks"),
    ] {
        let account = holder_of(&cluster, role).await;
        let aggregated = async {
            while !can(&cluster, account.kubeconfig(), granted) {
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        };
        tokio::time::timeout(Duration::from_mins(2), aggregated).await.unwrap_or_else(|_| panic!("{role}: {granted}"));
        assert!(!can(&cluster, account.kubeconfig(), refused), "{role}: {refused}");
    }
}
