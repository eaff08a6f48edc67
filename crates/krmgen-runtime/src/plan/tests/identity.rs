use krmgen_definition::IdSource;
use serde_json::json;

use super::fixture::{Case, NAME};
use crate::k8s::Object;
use crate::plan::{Action, assigned_name};

fn name(case: &Case) -> String {
    case.desired().unwrap().location.name.unwrap().to_string()
}

fn namespace(annotations: &serde_json::Value) -> Vec<Object> {
    vec![Object(json!({"kind": "Namespace", "metadata": {"name": "demo", "annotations": annotations}}))]
}

#[test]
fn the_container_comes_from_the_spec_then_the_object_then_the_namespace() {
    let mut case = Case::new(json!({}));
    assert_eq!(name(&case), NAME);
    case.others = namespace(&json!({"example.com/folder-id": "7"}));
    assert_eq!(name(&case), "folders/7/widgets/one");
    assert_eq!(name(case.annotate("project-id", "own")), "projects/own/locations/north/widgets/one");
    assert!(case.annotate("folder-id", "8").blocked().contains("both apply"));
    case.set_spec(json!({"projectRef": {"external": "//rm.example.com/projects/given"}, "resourceID": "two"}));
    assert_eq!(name(&case), "projects/given/locations/north/widgets/two");
    case.set_spec(json!({"projectRef": {"external": "p"}, "folderRef": {"external": "7"}}));
    assert!(case.blocked().contains("cannot be given together"));
}

#[test]
fn a_resource_never_moves() {
    let mut case = Case::created(json!({}));
    case.others = namespace(&json!({"example.com/project-id": "other"}));
    assert!(case.mask().is_empty(), "a namespace's annotation only sets the default of new resources");
    assert!(case.set_spec(json!({"location": "south"})).blocked().contains("a resource cannot move"));
}

#[test]
fn a_part_of_the_name_cannot_redirect_a_call() {
    for value in ["a/b", "..", "a\nb", "*"] {
        for field in ["location", "resourceID"] {
            assert!(Case::new(json!({field: value})).desired().is_err(), "{field}: {value:?}");
        }
    }
}

#[test]
fn an_id_that_the_transport_can_encode_is_kept() {
    for id in ["alice@example.com", "top-1%", "a#b", "a..b"] {
        let whole = format!("folders/7/widgets/{id}");
        assert_eq!(name(&Case::new(json!({"resourceID": whole}))), whole);
        assert!(name(&Case::new(json!({"resourceID": id}))).ends_with(&format!("/widgets/{id}")));
    }
}

#[test]
fn the_id_may_be_a_whole_name() {
    assert_eq!(name(&Case::new(json!({"resourceID": "folders/7/widgets/w"}))), "folders/7/widgets/w");
    assert!(
        Case::new(json!({"resourceID": NAME, "location": "south"})).blocked().contains("the rest of the spec gives")
    );
}

#[test]
fn a_server_assigned_id_in_the_spec_adopts_and_never_creates() {
    let mut case = Case::new(json!({}));
    case.kind.definition.identity.id = IdSource::Server;
    assert!(matches!(case.plan().unwrap().action, Action::Create(_)));
    assert!(case.set_spec(json!({"resourceID": "123"})).blocked().contains("only the service can assign that id"));
}

#[test]
fn an_assigned_id_goes_under_the_parent_as_we_spell_it() {
    let identity = Case::new(json!({})).kind.definition.identity;
    for stated in ["projects/42/locations/north/widgets/123", "123"] {
        let name = assigned_name(&identity, Some("projects/demo/locations/north"), stated).unwrap();
        assert_eq!(name.as_str(), "projects/demo/locations/north/widgets/123");
    }
}

#[test]
fn an_id_that_the_service_picked_stands_only_where_ids_are_optional() {
    let theirs = "projects/demo/locations/north/widgets/4711";
    let mut case = Case::adopting(json!({}), json!({"name": theirs}));
    case.object.0["status"] = json!({"externalRef": theirs});
    assert!(case.blocked().contains("a resource cannot move"));
    case.kind.definition.identity.id_is_optional = true;
    assert!(case.mask().is_empty());
    assert!(case.set_spec(json!({"resourceID": "one"})).blocked().contains("a resource cannot move"));
}

#[test]
fn a_project_number_blocks_only_once_it_is_known_to_be_another_project() {
    let by_number = json!({"projectRef": {"external": "42"}});
    let answering = |project: &str| {
        let name = format!("projects/{project}/locations/north/widgets/one");
        let mut case = Case::adopting(by_number.clone(), json!({"name": name}));
        case.object.0["status"] = json!({"externalRef": NAME});
        case
    };
    assert!(answering("demo").mask().is_empty());
    assert!(answering("42").mask().is_empty());
    assert!(answering("43").blocked().contains("a resource cannot move"));
}

#[test]
fn the_end_of_a_name_is_completed() {
    for short in ["main", "networks/main"] {
        let case = Case::new(json!({"networkRef": {"external": short}}));
        assert_eq!(case.body()["network"], "projects/demo/networks/main");
    }
    let given = json!({"networkRef": {"external": "demo/networks/main"}});
    assert!(Case::adopting(given.clone(), json!({"network": "projects/demo/networks/main"})).mask().is_empty());
    assert_eq!(Case::adopting(given, json!({"network": "projects/nodemo/networks/main"})).mask(), ["network"]);
}
