use krmgen_definition::{AnnotationEffect, UpdateRoute};
use prost::Message;
use serde_json::json;

use super::fixture::{Case, resource};
use crate::message::restore_unknown;

fn edited() -> Case {
    let mut case = Case::created(json!({"displayName": "One", "size": 1, "tuning": {"threads": 1, "verbose": true}}));
    case.set_spec(json!({"displayName": "Two", "size": 2, "tuning": {"threads": 2, "verbose": true}}));
    case
}

#[test]
fn routed_fields_go_first_through_their_own_method() {
    let mut case = edited();
    case.kind.definition.methods.routes.push(UpdateRoute { fields: vec!["size".into()], ..UpdateRoute::default() });
    assert_eq!(case.converge(), [vec!["size"], vec!["display_name", "tuning"]]);
}

#[test]
fn a_nested_field_can_have_a_route_for_all_its_values_or_for_one() {
    let route = |field: &str, sets: Option<&str>| UpdateRoute {
        fields: vec![field.into()],
        sets: sets.map(str::to_owned),
        ..UpdateRoute::default()
    };
    let mut case = Case::created(json!({"size": 1, "tuning": {"threads": 1, "verbose": false}}));
    let methods = &mut case.kind.definition.methods;
    methods.routes = vec![route("tuning.verbose", Some("true")), route("tuning.threads", None)];
    methods.mask.descend = vec!["tuning".into()];
    case.set_spec(json!({"size": 2, "tuning": {"threads": 2, "verbose": true}}));
    assert_eq!(case.converge(), [["tuning.verbose"], ["tuning.threads"], ["size"]]);
    case.set_spec(json!({"size": 3, "tuning": {"threads": 2, "verbose": false}}));
    assert_eq!(case.converge(), [["size", "tuning.verbose"]]);
}

#[test]
fn a_token_that_is_a_message_goes_back_with_its_value() {
    let mut case = edited();
    case.kind.definition.etag = Some("period".into());
    assert_eq!(case.edit_outside("period", json!("7s")).body()["period"], "7s");
}

#[test]
fn labels_can_lie_in_a_nested_message() {
    let mut case = Case::new(json!({"tuning": {"threads": 1}}));
    case.kind.definition.labels.as_mut().unwrap().field = "tuning.labels".into();
    case.object.0["metadata"]["labels"] = json!({"team": "red"});
    case.converge();
    assert_eq!(case.actual()["tuning"]["labels"]["team"], "red");

    case.edit_outside("tuning.labels", json!({"team": "red", "theirs": "kept"}));
    case.object.0["metadata"]["labels"] = json!({"floor": "one"});
    assert_eq!(case.converge(), [["tuning"]]);
    let tuning = case.actual()["tuning"].take();
    let labels = ["team", "floor", "theirs"].map(|key| tuning["labels"][key].as_str());
    assert_eq!((labels, &tuning["threads"]), ([None, Some("one"), Some("kept")], &json!(1)));
}

#[test]
fn a_mask_can_descend_and_take_one_path_at_a_time() {
    let mut case = edited();
    let mask = &mut case.kind.definition.methods.mask;
    (mask.one_at_a_time, mask.descend) = (true, vec!["tuning".into()]);
    assert_eq!(case.converge(), [["display_name"], ["size"], ["tuning.threads"]]);
}

#[test]
fn a_method_with_no_mask_gets_the_unreadable_fields_too() {
    let mut case = Case::created(json!({"size": 1, "password": {"value": "hunter2"}}));
    assert_eq!(case.set_spec(json!({"size": 2, "password": {"value": "hunter2"}})).body().get("password"), None);
    case.kind.definition.methods.update.as_mut().unwrap().request.remove("update_mask");
    assert_eq!(case.body()["password"], "hunter2");
}

#[test]
fn a_resource_with_no_create_is_updated_into_being() {
    let mut case = Case::new(json!({"size": 1, "zone": "a"}));
    case.kind.definition.methods.create = None;
    assert_eq!(case.mask(), ["size", "zone"]);
    assert!(case.set_spec(json!({})).blocked().contains("no method that creates it"));
}

#[test]
fn unknown_fields_follow_their_elements_through_a_hook_that_reorders() {
    let mut original = resource(json!({"steps": [{"id": "a"}, {"id": "b"}]}));
    let steps = original.get_field_by_name_mut("steps").unwrap().as_list_mut().unwrap();
    steps[0].as_message_mut().unwrap().merge([0xf8, 0x01, 0x07].as_slice()).unwrap();
    let mut edited = resource(json!({"steps": [{"id": "b"}, {"id": "a", "number": 1}]}));
    restore_unknown(&original, &mut edited);
    let steps = edited.get_field_by_name("steps").unwrap().into_owned();
    let unknown = steps.as_list().unwrap().iter().map(|step| step.as_message().unwrap().unknown_fields().count());
    assert_eq!(unknown.collect::<Vec<_>>(), [0, 1]);
}

fn route(path: &str) -> UpdateRoute {
    UpdateRoute { fields: vec![path.into()], ..UpdateRoute::default() }
}

#[test]
fn a_field_within_a_message_goes_by_the_nearest_route() {
    let mut case = edited();
    case.kind.definition.methods.routes = vec![route("tuning.verbose"), route("size"), route("tuning")];
    case.set_spec(json!({"displayName": "One", "size": 2, "tuning": {"threads": 2, "verbose": false}}));
    assert_eq!(case.converge(), [["tuning.verbose"], ["size"], ["tuning.threads"]]);
}

#[test]
fn with_no_update_a_field_beside_a_routed_one_is_immutable() {
    let mut case = Case::created(json!({"tuning": {"threads": 1, "verbose": true}}));
    let methods = &mut case.kind.definition.methods;
    (methods.update, methods.routes) = (None, vec![route("tuning.verbose")]);
    let blocked = case.set_spec(json!({"tuning": {"threads": 2, "verbose": false}})).blocked();
    assert!(blocked.starts_with("spec.tuning.threads: cannot be changed"), "{blocked}");
    assert_eq!(case.set_spec(json!({"tuning": {"verbose": false}})).converge(), [["tuning.verbose"]]);
    assert_eq!(case.actual()["tuning"]["threads"], 1);
}

#[test]
fn an_annotation_can_give_a_field() {
    let mut case = Case::created(json!({"size": 1}));
    let values = [("dark".to_owned(), AnnotationEffect::Gives("display_name".into()))];
    case.kind.definition.methods.annotations.insert("shade".into(), values.into());
    assert_eq!(case.annotate("shade", "dark").body()["displayName"], "dark");
}
