use serde_json::{Value, json};

use super::fixture::{Case, Record};
use crate::k8s::Object;
use crate::plan::Desired;

fn from_secret(key: &str) -> Value {
    json!({"valueFrom": {"secretKeyRef": {"name": "keys", "key": key}}})
}

fn with_secret<'a>(case: &'a mut Case, version: &str, value: &str) -> &'a mut Case {
    let metadata = json!({"name": "keys", "uid": "s-1", "resourceVersion": version});
    case.others = vec![Object(json!({"kind": "Secret", "metadata": metadata, "stringData": {"a": value, "b": value}}))];
    case
}

#[test]
fn a_changed_secret_is_sent_once() {
    let mut case = Case::new(json!({"password": from_secret("a")}));
    assert!(with_secret(&mut case, "1", "first").converge().is_empty());
    assert!(case.mask().is_empty());
    assert_eq!(with_secret(&mut case, "2", "second").body()["password"], "second");
    assert_eq!(case.converge(), [["password"]]);
    assert!(case.mask().is_empty());
}

#[test]
fn a_lost_record_or_an_outside_edit_ends_the_proof() {
    let mut case = Case::created(json!({"password": {"value": "hunter2"}, "size": 1}));
    assert_eq!(case.edit_outside("etag", json!("theirs")).converge(), [["password"]]);
    case.record = Record::default();
    assert_eq!(case.converge(), [["password"]]);
    assert_eq!(case.set_spec(json!({"password": {"value": "hunter2"}, "size": 2})).converge(), [["size"]]);
}

#[test]
fn a_write_with_an_unknown_outcome_proves_nothing() {
    let mut case = Case::created(json!({"password": {"value": "first"}}));
    let update = case.set_spec(json!({"password": {"value": "second"}})).update();
    case.record.applied =
        update.next_call(&case.kind.definition, |_| true).unwrap().applied_meanwhile(&case.record.applied);
    assert_eq!(case.set_spec(json!({"password": {"value": "first"}})).mask(), ["password"]);
}

#[test]
fn an_object_that_another_controller_left_ready_counts_as_proven() {
    let mut case = Case::adopting(json!({"password": {"value": "hunter2"}}), json!({}));
    case.object.0["status"] = json!({"observedGeneration": 1, "conditions": [{"type": "Ready", "status": "True"}]});
    assert!(case.mask().is_empty());
    case.object.0["metadata"]["generation"] = json!(2);
    assert_eq!(case.mask(), ["password"]);
}

#[test]
fn an_immutable_one_is_sent_at_create_only_and_blocks_only_when_edited() {
    let mut case = Case::new(json!({"seed": from_secret("a")}));
    assert_eq!(with_secret(&mut case, "1", "first").body()["seed"], "first");
    case.converge();
    assert!(with_secret(&mut case, "2", "second").edit_outside("etag", json!("theirs")).mask().is_empty());
    case.converge();
    assert_eq!(case.plan().unwrap().unsent, ["spec.seed is sent only at create, and its Secret has changed since"]);
    assert!(case.set_spec(json!({"seed": from_secret("b")})).blocked().starts_with("spec.seed: cannot be changed"));
    case.record = Record::default();
    assert!(case.mask().is_empty());

    let mut without = Case::created(json!({"size": 1}));
    assert!(without.set_spec(json!({"size": 1, "seed": {"value": "late"}})).blocked().starts_with("spec.seed"));
}

#[test]
fn the_record_does_not_depend_on_the_value_of_a_secret() {
    let records = ["first", "second"].map(|value| {
        let mut case = Case::new(json!({"password": from_secret("a"), "seed": from_secret("b")}));
        with_secret(&mut case, "1", value).converge();
        case.record
    });
    assert_eq!(records[0].applied.unreadable.len(), 2);
    assert_eq!(records[0], records[1]);
}

#[test]
fn secrets_are_redacted_in_plans_and_errors() {
    let mut case = Case::adopting(json!({"password": from_secret("a")}), json!({}));
    let update = with_secret(&mut case, "1", "can\"ary").update();
    let secrets = case.desired().unwrap().secrets;
    assert_eq!(update.differences[0].desired, "<redacted>");
    assert_eq!(secrets.show_resource(&case.kind, &update.body)["password"], "<redacted>");
    assert_eq!(
        secrets.scrub(r#"bad: can"ary, "can\"ary", Y2FuImFyeQ=="#),
        r#"bad: <redacted>, "<redacted>", <redacted>"#
    );
}

#[test]
fn a_missing_secret_or_key_is_named() {
    let mut case = Case::new(json!({"password": from_secret("c")}));
    assert_eq!(case.blocked(), "Secret demo/keys was not found");
    assert_eq!(with_secret(&mut case, "1", "x").blocked(), "key 'c' was not found in Secret demo/keys");
}

#[test]
fn a_value_that_the_service_returns_after_all_needs_no_proof() {
    let spec = json!({"password": {"value": "hunter2"}});
    assert!(Case::adopting(spec.clone(), json!({"password": "hunter2"})).mask().is_empty());
    assert_eq!(Case::adopting(spec, json!({"password": "*******"})).mask(), ["password"]);
}

#[test]
fn what_only_looks_like_a_credential_by_its_field_or_its_key_is_redacted_too() {
    let spec = json!({"bucket": "open-sesame", "env": {"DB_PASSWORD": "hunter2-and-more", "USE_TOKEN": "true"}});
    let case = Case::new(spec).rule("bucket", json!({"sensitive": true}));
    let Desired { secrets, message, .. } = case.desired().unwrap();
    let shown = json!({"bucket": "<redacted>", "env": {"DB_PASSWORD": "<redacted>", "USE_TOKEN": "true"}});
    assert_eq!(secrets.show_resource(&case.kind, &message), shown);
    assert_eq!(secrets.scrub("open-sesame, hunter2-and-more, true"), "<redacted>, <redacted>, true");
}

#[test]
fn an_edit_of_an_option_that_only_a_create_takes_is_named_until_it_is_undone() {
    let mut case = Case::new(json!({"reason": "first"}));
    let methods = &mut case.kind.definition.methods;
    let option = methods.update.as_mut().unwrap().request.remove_entry("reason").unwrap();
    methods.create.as_mut().unwrap().request.extend([option]);
    case.converge();
    case.set_spec(json!({"reason": "second"})).converge();
    assert_eq!(case.plan().unwrap().unsent, ["spec.reason is sent only at create, and has changed since"]);
    assert!(case.set_spec(json!({"reason": "first"})).plan().unwrap().unsent.is_empty());
}
