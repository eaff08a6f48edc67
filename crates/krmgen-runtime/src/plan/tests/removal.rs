use serde_json::{Value, json};

use super::fixture::Case;
use crate::plan::Action;

#[test]
fn a_removed_field_is_reset_once() {
    let mut case = Case::created(json!({"size": 3, "tuning": {"threads": 2, "verbose": true}}));
    assert_eq!(case.set_spec(json!({"tuning": {"threads": 2}})).converge(), [["size", "tuning"]]);
    assert_eq!(
        (case.actual().get("size"), &case.actual()["tuning"]),
        (None, &json!({"threads": 2, "engine": "default"}))
    );
    assert!(case.edit_outside("size", json!(9)).mask().is_empty());
}

#[test]
fn a_field_that_we_never_applied_is_not_reset() {
    let mut case = Case::created(json!({"size": 3}));
    case.record.applied.fields.clear();
    assert!(case.set_spec(json!({})).mask().is_empty());
}

#[test]
fn immutable_required_unmanaged_and_kept_fields_stay_and_are_named_until_they_are_given_again() {
    let mut case = Case::created(json!({"zone": "a", "displayName": "One", "size": 3, "tags": ["a"]}));
    case.kind.definition.rules.0.get_mut("tags").unwrap().keep_on_remove = Some(true);
    let plan = case.set_spec(json!({})).annotate("unmanaged", "spec.size").plan().unwrap();
    assert!(matches!(plan.action, Action::Nothing));
    let told = |case: &Case| {
        case.plan().unwrap().unsent.iter().map(|it| it.split(' ').next().unwrap().to_owned()).collect::<Vec<_>>()
    };
    case.converge();
    assert_eq!(told(&case), ["spec.displayName", "spec.tags", "spec.zone"]);
    case.set_spec(json!({"displayName": "One"})).annotate("unmanaged", "spec.size,spec.zone").converge();
    assert_eq!(told(&case), ["spec.tags"]);
}

#[test]
fn a_field_that_is_removed_from_an_element_is_reset_once_in_any_sort_of_list() {
    for list in ["ports", "steps", "peers"] {
        let spec = |first: Value| json!({list: [first, {"id": "b", "protocol": "udp"}]});
        let mut case = Case::created(spec(json!({"id": "a", "protocol": "tcp"})));
        case.kind.definition.keep_removed_scalars = true;
        assert_eq!(case.set_spec(spec(json!({"id": "a"}))).converge(), [[list]]);
        assert_eq!(case.actual()[list], spec(json!({"id": "a"}))[list]);
        assert!(case.edit_outside(list, spec(json!({"id": "a", "protocol": "any"}))[list].clone()).mask().is_empty());
    }
}

#[test]
fn in_a_list_with_a_key_only_the_element_that_gave_the_field_loses_it() {
    let mut case = Case::created(json!({"ports": [{"id": "a", "protocol": "tcp"}, {"id": "b"}]}));
    case.edit_outside("ports", json!([{"id": "a", "protocol": "tcp"}, {"id": "b", "protocol": "theirs"}]));
    case.set_spec(json!({"ports": [{"id": "b"}, {"id": "a"}]})).converge();
    assert_eq!(case.actual()["ports"], json!([{"id": "b", "protocol": "theirs"}, {"id": "a"}]));
}

#[test]
fn a_field_of_an_element_that_cannot_be_reset_is_named() {
    let case = Case::created(json!({"ports": [{"id": "a", "protocol": "tcp"}]}));
    let mut case = case.rule("ports.protocol", json!({"immutable": true}));
    assert!(case.set_spec(json!({"ports": [{"id": "a"}]})).converge().is_empty());
    assert_eq!(
        case.plan().unwrap().unsent,
        ["spec.ports.protocol was removed, and keeps its value: it cannot be reset"]
    );
}

#[test]
fn a_new_element_that_never_gave_a_field_has_not_lost_it() {
    let mut case = Case::new(json!({"ports": [{"id": "a", "protocol": "tcp"}]}))
        .rule("ports.protocol", json!({"immutable": true}));
    case.converge();
    case.set_spec(json!({"ports": [{"id": "a", "protocol": "tcp"}, {"id": "b"}]})).converge();
    assert_eq!(case.plan().unwrap().unsent, [""; 0]);
}

#[test]
fn among_too_many_elements_to_list_a_removal_is_named_and_no_other_element_is_cleared() {
    let ports = |givers: usize, last: Value| {
        let port = |at: usize| json!({"id": format!("p{at}"), "protocol": (at < givers).then_some("tcp")});
        (0..400).map(port).chain([last]).collect::<Value>()
    };
    let mut case = Case::created(json!({"ports": ports(300, json!({"id": "x"}))}));
    case.edit_outside("ports", ports(300, json!({"id": "x", "protocol": "theirs"})));
    case.set_spec(json!({"ports": ports(301, json!({"id": "x"}))})).converge();
    assert_eq!(case.plan().unwrap().unsent, [""; 0]);
    case.set_spec(json!({"ports": ports(299, json!({"id": "x"}))})).converge();
    assert_eq!(case.plan().unwrap().unsent.len(), 1);
    assert_eq!(case.actual()["ports"][400]["protocol"], "theirs");
}

#[test]
fn a_project_that_keeps_scalars_still_resets_blocks_and_lists() {
    let mut case = Case::created(json!({"size": 3, "tags": ["a"], "tuning": {"threads": 2}}));
    case.kind.definition.keep_removed_scalars = true;
    assert_eq!(case.set_spec(json!({})).converge(), [["tags", "tuning"]]);
    assert_eq!((&case.actual()["size"], case.actual().get("tuning")), (&json!(3), None));
}

#[test]
fn a_removed_block_keeps_its_unmanaged_part() {
    let mut case = Case::created(json!({"tuning": {"threads": 2, "verbose": true}}));
    case.set_spec(json!({})).annotate("unmanaged", "spec.tuning.threads").converge();
    assert_eq!(case.actual()["tuning"], json!({"threads": 2, "engine": "default"}));
}

#[test]
fn a_postponed_reset_lets_an_edit_through_and_is_not_forgotten() {
    let mut case = Case::created(json!({"tuning": {"threads": 2, "verbose": true}}));
    let plan =
        case.set_spec(json!({"tuning": {"threads": 4}})).plan_with(|history| history.postpone_resets = true).unwrap();
    let Action::Update(update) = &plan.action else { panic!("no update is planned") };
    assert_eq!(crate::message::text(&update.body, "tuning.verbose").as_deref(), Some("true"));
    let step = update.next_call(&case.kind.definition, |_| true).unwrap();
    assert!(step.applied_after(&case.kind.definition, &plan.applied, &plan.target).fields.contains("tuning.verbose"));
}

#[test]
fn a_kind_that_keeps_messages_names_them_and_still_resets_lists() {
    let mut case = Case::created(json!({"tags": ["a"], "tuning": {"threads": 2}}));
    case.kind.definition.keep_removed_messages = true;
    assert_eq!(case.set_spec(json!({})).converge(), [["tags"]]);
    assert!(case.plan().unwrap().unsent[0].starts_with("spec.tuning was removed, and keeps its value"));
}

#[test]
fn the_entries_that_a_map_keeps_are_named_until_they_are_given_again() {
    let kept = json!({"serviceKeys": ["*"], "keepOnRemove": true});
    let mut case = Case::created(json!({"env": {"a": "1", "b": "2"}})).rule("env", kept);
    assert_eq!(case.set_spec(json!({"env": {"b": "2", "c": "3"}})).converge(), [["env"]]);
    assert_eq!(case.actual()["env"], json!({"a": "1", "b": "2", "c": "3"}));
    assert_eq!(case.plan().unwrap().unsent, ["spec.env lacks a, which the resource keeps"]);
    assert!(case.set_spec(json!({"env": {"a": "1", "b": "2", "c": "3"}})).plan().unwrap().unsent.is_empty());
}
