//! Values that come back changed, in ways that a kind's settings or a referent foretell.

use serde_json::{Value, json};

use super::fixture::{Case, NAME};
use crate::k8s::Object;

const PAST: &str = "2020-01-01T00:00:00Z";

fn network(project: &str) -> Value {
    json!({"networkRef": {"external": format!("projects/{project}/networks/n")}})
}

#[test]
fn an_unknown_project_number_is_taken_for_the_id_at_first_sight_and_told_once() {
    let mut case = Case::adopting(network("host"), json!({"network": "projects/42/networks/n"}));
    assert!(case.plan().unwrap().news[0].starts_with("spec.networkRef has a project's id where"));
    assert!(case.converge().is_empty());
    assert!(case.mask().is_empty() && case.plan().unwrap().news.is_empty());
    assert_eq!(case.set_spec(network("other")).mask(), ["network"]);
}

#[test]
fn a_number_is_not_taken_for_an_id_against_the_evidence() {
    let mask = |spec, actual| Case::adopting(spec, actual).mask();
    assert_eq!(mask(network("host"), json!({"network": "projects/42/networks/m"})), ["network"]);
    let own = json!({"name": NAME.replace("demo", "42"), "network": "projects/42/networks/n"});
    assert_eq!(mask(network("host"), own), ["network"]);
    assert_eq!(mask(json!({"bucket": "projects/host"}), json!({"bucket": "projects/42"})), ["bucket"]);
    assert!(mask(json!({"bucket": "projects/demo"}), json!({"bucket": "projects/42"})).is_empty());
}

#[test]
fn an_edit_from_a_number_to_an_id_is_sent() {
    assert_eq!(Case::created(network("42")).set_spec(network("host")).mask(), ["network"]);
}

#[test]
fn a_referent_with_no_name_in_its_status_still_shows_its_number() {
    let mask = |number: &str| {
        let mut case = Case::adopting(json!({"networkRef": {"name": "host"}}), json!({"network": "projects/42"}));
        let target =
            json!({"kind": "Project", "group": "g", "version": "v1", "plural": "p", "valueFrom": ["metadata.name"]});
        let shape = json!({"reference": {"expand": "projects/{project}", "targets": [target]}});
        let mut fields = case.kind.definition.layout.objects[0].fields.iter_mut();
        fields.find(|field| field.name == "networkRef").unwrap().shape = serde_json::from_value(shape).unwrap();
        case.others =
            vec![Object(json!({"kind": "Project", "metadata": {"name": "host"}, "status": {"number": number}}))];
        case.mask()
    };
    assert!(mask("42").is_empty());
    assert_eq!(mask("43"), ["network"]);
}

#[test]
fn a_field_that_reads_hide_causes_no_update_after_the_create() {
    let mut case = Case::new(json!({"steps": [{"id": "a"}]})).rule("steps", json!({"unreadable": true}));
    case.respell = |stored| stored["steps"] = json!([]);
    assert!(case.converge().is_empty());
    assert_eq!(case.set_spec(json!({"steps": [{"id": "b"}]})).converge(), [["steps"]]);
}

#[test]
fn members_that_the_service_is_known_to_add_are_no_difference() {
    let mask = |spec, actual| {
        let tags = json!({"unordered": true, "serviceMembers": ["base/*"]});
        let ports = json!({"listKey": ["id"], "serviceMembers": ["admin"]});
        Case::adopting(spec, actual).rule("tags", tags).rule("ports", ports).mask()
    };
    let actual = || json!({"tags": ["base/log", "a", "base/disk"], "ports": [{"id": "admin"}, {"id": "web"}]});
    assert!(mask(json!({"tags": ["a"], "ports": [{"id": "web"}]}), actual()).is_empty());
    assert!(mask(json!({"tags": ["base/log", "a"]}), actual()).is_empty());
    assert_eq!(mask(json!({"tags": ["a", "base/net"], "ports": []}), actual()), ["ports", "tags"]);
}

#[test]
fn an_alias_equals_what_it_resolves_to() {
    let with = |alias: &str| {
        let case = Case::adopting(json!({"zone": alias}), json!({"zone": "os-2.11.1-lib-3.4"}));
        case.rule("zone", json!({"alias": true}))
    };
    assert!(with("os-2-lib-3").mask().is_empty());
    assert_eq!(with("os-2.1-lib-3").body()["zone"], "os-2.1-lib-3");
}

#[test]
fn a_lowered_stage_is_no_difference_and_goes_with_other_edits_as_the_spec_has_it() {
    let with = |spec, tier: &str| {
        Case::adopting(spec, json!({"tier": tier})).rule("tier", json!({"readsAs": {"PREMIUM": ["BASIC"]}}))
    };
    assert!(with(json!({"tier": "PREMIUM"}), "BASIC").mask().is_empty());
    assert_eq!(with(json!({"tier": "BASIC"}), "PREMIUM").mask(), ["tier"]);
    let mut case = with(json!({"tier": "PREMIUM", "size": 2}), "BASIC");
    case.kind.definition.methods.update.as_mut().unwrap().request.remove("update_mask");
    assert_eq!(case.body()["tier"], "PREMIUM");
}

#[test]
fn a_time_that_has_passed_gives_way_to_the_one_that_the_service_set() {
    let with = |time: &str, actual| {
        Case::adopting(json!({"nextTurn": time, "period": "60s"}), actual)
            .rule("next_turn", json!({"advancesBy": "period"}))
    };
    let later = "2999-01-01T00:00:00Z";
    assert!(with(PAST, json!({"nextTurn": later, "period": "60s"})).mask().is_empty());
    assert_eq!(with(PAST, json!({"nextTurn": later, "period": "90s"})).body()["nextTurn"], later);
    assert_eq!(with("2998-01-01T00:00:00Z", json!({"nextTurn": later, "period": "60s"})).mask(), ["next_turn"]);
}

#[test]
fn a_past_time_that_an_edit_adds_is_sent_for_the_service_to_judge() {
    let mut case = Case::created(json!({"size": 1})).rule("next_turn", json!({"advancesBy": "period"}));
    assert_eq!(case.set_spec(json!({"size": 1, "nextTurn": PAST})).converge(), [["next_turn"]]);
    case.actual.as_mut().unwrap().clear_field_by_name("next_turn");
    assert!(case.mask().is_empty(), "with no period, the service drops the time once it has come");
}

#[test]
fn a_name_that_the_service_assigns_is_never_sent_from_the_spec_and_stays_with_its_element() {
    let rule = |case: Case| case.rule("steps.id", json!({"serviceAssigned": true}));
    let steps = |numbers: &[i32]| json!({"steps": numbers.iter().map(|n| json!({"id": "mine", "number": n})).collect::<Value>()});
    let with = |numbers| {
        rule(Case::adopting(steps(numbers), json!({"steps": [{"id": "a", "number": 1}, {"id": "b", "number": 2}]})))
    };
    assert_eq!(rule(Case::new(steps(&[1]))).body()["steps"], json!([{"number": 1}]));
    assert!(with(&[1, 2]).mask().is_empty());
    assert_eq!(with(&[1, 3]).body()["steps"], json!([{"id": "a", "number": 1}, {"id": "b", "number": 3}]));
    assert_eq!(with(&[2]).body()["steps"], json!([{"id": "b", "number": 2}]));
    assert_eq!(with(&[3, 1]).body()["steps"], json!([{"number": 3}, {"id": "a", "number": 1}]));
}
