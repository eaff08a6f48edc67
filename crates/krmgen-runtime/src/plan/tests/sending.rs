//! What is sent besides the spec, what is held back, and under which mask.

use std::time::{Duration, SystemTime};

use krmgen_definition::Input;
use serde_json::{Value, json};

use super::fixture::{Case, MARKER};
use crate::message::message_to_json;
use crate::plan::Action;

#[test]
fn a_default_is_sent_at_create_unless_the_spec_has_a_value_and_is_never_compared() {
    let rule =
        |case: Case| case.rule("tier", json!({"createDefault": "BASIC"})).rule("size", json!({"createDefault": 3}));
    let body = rule(Case::new(json!({}))).body();
    assert_eq!((&body["tier"], &body["size"]), (&json!("BASIC"), &json!(3)));
    let body = rule(Case::new(json!({"tier": "PREMIUM", "size": 0}))).body();
    assert_eq!((&body["tier"], body.get("size")), (&json!("PREMIUM"), None));
    assert!(rule(Case::adopting(json!({}), json!({"tier": "PREMIUM"}))).mask().is_empty());
}

#[test]
fn a_default_is_built_from_the_name_and_goes_only_into_a_new_message() {
    let default = json!({"createDefault": "{containerKind} //{container} {location} {id} {parent}"});
    let rule =
        |case: Case| case.rule("test.Tuning.engine", default.clone()).rule("steps.id", json!({"createDefault": "x"}));
    let (spec, engine) =
        (json!({"tuning": {"threads": 1}}), "Project //projects/demo north one projects/demo/locations/north");
    assert_eq!(rule(Case::new(json!({}))).body().get("tuning"), None);
    assert_eq!(rule(Case::new(spec.clone())).body()["tuning"]["engine"], engine);
    assert_eq!(rule(Case::adopting(spec.clone(), json!({}))).body()["tuning"]["engine"], engine);
    assert_eq!(rule(Case::adopting(spec, json!({"tuning": {"threads": 2}}))).body()["tuning"], json!({"threads": 1}));
    let case = rule(Case::adopting(json!({"steps": [{"number": 2}]}), json!({"steps": [{"id": "x", "number": 1}]})));
    assert_eq!(case.body()["steps"], json!([{"id": "x", "number": 2}]));
}

#[test]
fn a_period_is_sent_with_a_time_one_period_ahead() {
    let sent = |case: Case| {
        let case = case.rule("next_turn", json!({"advancesBy": "period"}));
        match case.plan_with(|history| history.now = SystemTime::UNIX_EPOCH + Duration::from_secs(30)).unwrap().action {
            Action::Create(body) => (message_to_json(&body)["nextTurn"].clone(), String::new()),
            Action::Update(update) => (message_to_json(&update.body)["nextTurn"].clone(), update.paths().join(",")),
            Action::Nothing | Action::Undelete => panic!("nothing is sent"),
        }
    };
    let (ahead, held) = (json!("1970-01-01T00:01:30Z"), json!("1970-01-02T00:00:00Z"));
    let existing = |spec| Case::adopting(spec, json!({"period": "86400s", "nextTurn": held}));
    assert_eq!(sent(Case::new(json!({"period": "60s"}))).0, ahead);
    assert_eq!(sent(Case::new(json!({"period": "60s", "nextTurn": held}))).0, held);
    assert_eq!(sent(existing(json!({"period": "60s"}))), (ahead, "next_turn,period".into()));
    assert_eq!(sent(existing(json!({"period": ""}))), (Value::Null, "next_turn,period".into()));
    assert_eq!(sent(existing(json!({"period": "86400s", "size": 1}))), (held, "size".into()));
}

#[test]
fn an_empty_duration_asks_that_there_be_none() {
    let spec = || json!({"tuning": {"timeout": ""}});
    assert_eq!(Case::new(spec()).body()["tuning"], json!({}));
    assert!(Case::adopting(spec(), json!({"tuning": {}})).mask().is_empty());
    assert_eq!(Case::adopting(spec(), json!({"tuning": {"timeout": "5s"}})).body()["tuning"], json!({}));
}

/// `size` and `zone` say one thing in two ways, and the service sets both while there is a `tuning`.
fn sized(case: Case) -> Case {
    case.rule("size", json!({"excludes": ["zone"], "createDefault": 1}))
        .rule("zone", json!({"excludes": ["size"]}))
        .rule("tuning", json!({"excludes": ["size", "zone"]}))
}

#[test]
fn of_two_fields_that_exclude_each_other_only_the_one_in_the_spec_is_sent() {
    assert_eq!(sized(Case::new(json!({}))).body()["size"], 1);
    assert_eq!(sized(Case::new(json!({"zone": "a"}))).body().get("size"), None);
    let mut case = sized(Case::adopting(json!({"size": 1}), json!({"size": 1, "zone": "a"})));
    case.converge();
    for spec in [json!({"zone": "b"}), json!({"zone": "b", "size": 0})] {
        assert_eq!(case.set_spec(spec).mask(), ["zone"]);
        assert_eq!(case.body().get("size"), None);
    }
}

#[test]
fn a_spec_with_both_blocks_once_either_would_be_sent() {
    let both = || json!({"size": 1, "zone": "a"});
    assert!(sized(Case::adopting(both(), both())).mask().is_empty());
    let message = sized(Case::adopting(both(), json!({"size": 1, "zone": "b"}))).blocked();
    assert_eq!(message, "spec.zone: cannot be given together with spec.size; remove one of them");
    assert!(sized(Case::new(both())).blocked().contains("cannot be given together"));
}

#[test]
fn an_excluded_field_is_an_output_and_the_spec_is_told_so() {
    let spec = || json!({"size": 1, "zone": "a", "tuning": {"threads": 2}});
    let body = sized(Case::new(spec())).body();
    assert_eq!((body.get("size"), body.get("zone")), (None, None));
    let case = sized(Case::adopting(spec(), json!({"size": 7, "zone": "g", "tuning": {"threads": 2}})));
    assert!(case.mask().is_empty());
    assert_eq!(case.plan().unwrap().unsent[0], "spec.size is ignored while spec.tuning is set");
}

#[test]
fn a_field_that_create_does_not_take_follows_in_an_update() {
    let mut case = Case::new(json!({"size": 1, "env": {"A": "1"}, "password": {"value": "hunter22"}}))
        .rule("env", json!({"sentAfterCreate": true}))
        .rule("password", json!({"sentAfterCreate": true, "unreadable": true, "secret": true}));
    assert_eq!(case.body(), json!({"size": 1, "labels": {"krmgen-object": MARKER, "managed-by": "us"}}));
    assert_eq!(case.converge(), [["env", "password"]]);
}

#[test]
fn a_field_that_is_sent_only_on_an_edit_is_left_alone_by_adoption_and_outside_changes() {
    let spec = |password: &str| json!({"size": 1, "password": {"value": password}});
    let rules = json!({"unreadable": true, "secret": true, "sentOnlyOnEdit": true});
    let mut case = Case::adopting(spec("first-one"), json!({"size": 1})).rule("password", rules);
    assert!(case.converge().is_empty());
    assert!(case.edit_outside("etag", json!("theirs")).converge().is_empty());
    assert_eq!(case.set_spec(spec("other-one")).converge(), [["password", "labels"]]);
}

#[test]
fn a_mask_of_leaves_stops_at_lists_and_durations() {
    let spec = json!({"tuning": {"threads": 2, "timeout": "5s"}, "disk": {"verbose": true}, "steps": [{"id": "b"}]});
    let mask = |leaves: &str| {
        let mut case = Case::adopting(spec.clone(), json!({"tuning": {"engine": "v8"}, "steps": [{"id": "a"}]}));
        case.kind.definition.methods.mask.leaves = vec![leaves.to_owned()];
        case.mask()
    };
    assert_eq!(mask("tuning"), ["disk", "steps", "tuning.threads", "tuning.timeout"]);
    assert_eq!(mask("*"), ["disk.verbose", "steps", "tuning.threads", "tuning.timeout"]);
}

#[test]
fn one_field_goes_in_each_mask_where_the_service_takes_no_more() {
    let mut case = Case::created(json!({"size": 1}));
    case.kind.definition.methods.mask.one_at_a_time = true;
    assert_eq!(case.set_spec(json!({"size": 2, "enabled": true})).converge(), [["enabled"], ["size"]]);
}

#[test]
fn an_option_is_named_in_the_mask_when_it_changes() {
    for create_takes_it in [true, false] {
        let mut case = Case::new(json!({"reason": "a"}));
        let methods = &mut case.kind.definition.methods;
        methods.mask.options = vec!["reason".to_owned()];
        let option = create_takes_it.then(|| ("reason".to_owned(), Input::Spec("reason".to_owned())));
        methods.create.as_mut().unwrap().request.extend(option);
        assert_eq!(case.converge().len(), usize::from(!create_takes_it));
        assert_eq!(case.set_spec(json!({"reason": "a", "size": 1})).converge(), [["size"]]);
        assert_eq!(case.set_spec(json!({"reason": "b", "size": 1})).converge(), [["reason"]]);
    }
}

#[test]
fn a_token_is_never_wanted_and_is_sent_as_it_was_read() {
    let tokened = |mut case: Case| {
        case.kind.definition.etag = Some("tuning.threads".to_owned());
        let setter = serde_json::from_value(json!({"token": "zone"})).unwrap();
        case.kind.definition.protocol.methods.insert("test.Widgets.SetLabels".to_owned(), setter);
        case.rule("zone", json!({"outputOnly": true}))
    };
    let with = |spec| tokened(Case::adopting(spec, json!({"zone": "f1", "tuning": {"threads": 7, "verbose": true}})));
    assert_eq!(tokened(Case::new(json!({"tuning": {"threads": 1}}))).body()["tuning"], json!({}));
    assert!(with(json!({"zone": "stale", "tuning": {"threads": 1}})).mask().is_empty());
    for spec in [json!({"tuning": {"threads": 1, "verbose": false}}), json!({"tuning": {}})] {
        let body = with(spec).body();
        assert_eq!((&body["tuning"], &body["zone"]), (&json!({"threads": 7}), &json!("f1")));
    }
}
