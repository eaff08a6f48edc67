//! What the service made of our write, where no setting foretells it.

use serde_json::{Value, json};

use super::fixture::{Case, Record};
use crate::plan::Action;

fn created(spec: Value, respell: fn(&mut Value)) -> Case {
    let mut case = Case { respell, ..Case::new(spec) };
    assert!(case.converge().is_empty(), "the create is followed by an update");
    assert!(case.mask().is_empty(), "the spelling is not remembered");
    case
}

fn sort_steps(stored: &mut Value) {
    stored["steps"].as_array_mut().unwrap().sort_by_key(Value::to_string);
}

#[test]
fn another_order_is_settled_until_either_side_changes() {
    let steps = |ids: [&str; 3]| json!(ids.map(|id| json!({"id": id})));
    let mut case = created(json!({"steps": steps(["c", "b", "a"])}), sort_steps);
    assert_eq!(case.set_spec(json!({"steps": steps(["b", "c", "a"])})).converge(), [["steps"]]);
    assert_eq!(case.edit_outside("steps", steps(["c", "a", "b"])).converge(), [["steps"]]);
    assert!(case.mask().is_empty());
}

#[test]
fn added_members_are_settled_and_one_that_someone_else_adds_is_drift() {
    let mut case = created(json!({"tags": ["a"], "env": {"A": "1"}}), |stored| {
        stored["tags"] = json!(["base", "a"]);
        stored["env"]["CPU"] = "1".into();
    });
    case.edit_outside("tags", json!(["base", "a", "theirs"]))
        .edit_outside("env", json!({"A": "1", "CPU": "1", "B": "2"}));
    assert_eq!(case.mask(), ["env", "tags"]);
}

#[test]
fn another_projects_number_in_an_immutable_field_does_not_block_and_an_edit_of_it_does() {
    let spec = |project: &str| json!({"zone": format!("projects/{project}")});
    let mut case = created(spec("host"), |stored| stored["zone"] = "projects/42".into());
    assert!(case.set_spec(spec("other")).blocked().starts_with("spec.zone: cannot be changed"));
}

#[test]
fn a_resolved_alias_is_settled_and_left_as_it_is_by_an_edit_beside_it() {
    let spec = |threads: i32| json!({"tuning": {"engine": "8.1", "threads": threads}});
    let mut case = created(spec(1), |stored| stored["tuning"]["engine"] = "8.1.5".into());
    assert_eq!(case.set_spec(spec(2)).body()["tuning"], json!({"engine": "8.1.5", "threads": 2}));
}

#[test]
fn the_service_may_move_an_immutable_alias_on() {
    let mut case = created(json!({"zone": "8.1"}), |stored| stored["zone"] = "8.1.5".into());
    assert!(case.edit_outside("zone", json!("8.1.6")).mask().is_empty());
    assert!(case.edit_outside("zone", json!("8.2.0")).blocked().starts_with("spec.zone: cannot be changed"));
}

#[test]
fn any_other_difference_is_still_reported() {
    let spec = json!({"displayName": "one", "tags": ["a", "b"], "steps": [], "env": {"A": "1"}});
    let actual = json!({"displayName": "one-more", "tags": ["a", "c"], "steps": [{"id": "a"}], "env": {"B": "1"}});
    let case = Case::adopting(spec, actual);
    let Action::Update(update) = case.plan_with(|history| history.just_created = true).unwrap().action else {
        panic!("no update is planned")
    };
    assert_eq!(update.paths(), ["display_name", "env", "steps", "tags"]);
}

#[test]
fn only_a_field_that_was_sent_can_have_been_respelt() {
    let mut case = Case::created(json!({"size": 1, "tags": ["a", "revoked"]}));
    case.kind.definition.methods.mask.one_at_a_time = true;
    assert_eq!(case.set_spec(json!({"size": 2, "tags": ["a"]})).converge(), [["size"], ["tags"]]);
    assert_eq!(case.actual()["tags"], json!(["a"]));
}

#[test]
fn a_lost_record_costs_one_update() {
    let mut case = created(json!({"steps": [{"id": "b"}, {"id": "a"}]}), sort_steps);
    case.record = Record::default();
    assert_eq!(case.converge(), [["steps"]]);
}

#[test]
fn the_record_holds_nothing_from_which_a_secret_could_be_guessed() {
    let digest = |secret: &str| {
        let case = Case::new(json!({"steps": [{"id": "b", "protocol": secret}, {"id": "a"}]}));
        let mut case = Case { respell: sort_steps, ..case.rule("steps.protocol", json!({"secret": true})) };
        case.converge();
        case.record.applied.respelt["steps"].clone()
    };
    assert_eq!(digest("first-secret"), digest("other-secret"));
}
