//! The record's format, and which copy of it counts.

use serde_json::{Value, json};

use super::kinds::{CLIENT_ID, NOW, TICK};
use crate::lifecycle::{
    Binding, Bound, Creating, Inherited, Ledger, Origin, Record, RecordError, Room, Shown, Stage, Stored,
};

const NAME: &str = "things/one";

fn record(mut members: Value) -> Record {
    let head = json!({"version": 1, "uid": "u", "generation": 1});
    for (name, value) in head.as_object().unwrap() {
        members.as_object_mut().unwrap().entry(name).or_insert(value.clone());
    }
    Record::decode(&members.to_string()).unwrap()
}

fn stored(annotation: Value) -> Stored {
    Stored {
        uid: "u".into(),
        object: "one".into(),
        generation: 1,
        annotation: Some(record(annotation).into()),
        ..Stored::default()
    }
}

fn open(stored: Stored) -> Ledger {
    Ledger::open(stored, None, &CLIENT_ID, NOW)
}

fn bound(origin: Origin) -> Binding {
    Binding::Bound(Bound::new(NAME, origin))
}

#[test]
fn the_format_is_stable() {
    let mut ledger = open(Stored { annotation: None, ..stored(json!({})) });
    ledger.rebind(bound(Origin::Adopted));
    ledger.contents.applied.fields.insert("size".into());
    let expected = r#"{"version":2,"uid":"u","object":"one","generation":1,"sequence":1,"name":"things/one","adopted":true,"applied":{"fields":["size"]}}"#;
    assert_eq!(ledger.record().unwrap().encode(), expected);
    assert_eq!(Some(&Record::decode(expected).unwrap()), ledger.record().as_deref());
}

#[test]
fn every_member_of_version_1_is_read_and_none_is_rewritten_for_that() {
    let applied = json!({"fields": ["size"], "labels": ["team"], "unsent": {"a": "b"}, "filled": ["tuning"],
        "unreadable": {"password": "4EHvQoZR5AWasJ8G"}});
    let creating = json!({"requestId": "r", "parent": "p", "generation": 1, "since": "2025-01-01T00:00:00Z"});
    let operation = json!({"name": "operations/1", "verb": "create", "applied": applied});
    for members in [
        json!({"creating": creating, "operation": operation, "applied": applied}),
        json!({"name": NAME, "applied": applied, "revision": "7"}),
        json!({"inherited": 1}),
    ] {
        let mut ledger = open(stored(members.clone()));
        let written: Value = serde_json::from_str(&ledger.record().unwrap().encode()).unwrap();
        assert!(members.as_object().unwrap().iter().all(|(name, value)| written[name] == *value), "{written}");
        assert_eq!((ledger.for_annotation(Room::default()), ledger.for_status()), (None, None));
    }
}

#[test]
fn version_1_told_the_stage_of_a_create_by_what_it_left_out() {
    let stage = |creating: Value| match open(stored(json!({"name": NAME, "creating": creating}))).binding {
        Binding::Creating(Creating { stage, .. }) => stage,
        other => panic!("{other:?}"),
    };
    assert_eq!(stage(json!({"requestId": "r"})), Stage::Sent);
    assert_eq!(stage(json!({})), Stage::Ended);
    assert_eq!(stage(json!({"requestId": "r", "parent": "p"})), Stage::Succeeded { made: None });
    assert_eq!(stage(json!({"requestId": "r", "made": "m"})), Stage::Succeeded { made: Some("m".into()) });
    assert!(!open(stored(json!({"name": NAME, "generation": 0}))).was_ours());
}

#[test]
fn a_newer_or_damaged_record_is_refused() {
    assert!(matches!(Record::decode(r#"{"version":3,"name":[]}"#), Err(RecordError::Newer(3))));
    assert!(matches!(Record::decode("{"), Err(RecordError::Damaged(_))));
}

#[test]
fn the_copy_with_the_higher_sequence_counts_and_a_stale_one_keeps_only_its_name() {
    let copy = record(json!({"version": 2, "sequence": 1, "name": NAME, "adopted": true}));
    assert_eq!(
        open(Stored { in_status: Some(copy.into()), ..stored(json!({"name": NAME})) }).binding,
        bound(Origin::Adopted)
    );

    let shown = Shown { observed_generation: Some(2), ..Shown::default() };
    let stale = open(Stored { generation: 3, shown, ..stored(json!({"name": NAME, "applied": {"fields": ["size"]}})) });
    assert!(stale.binding == bound(Origin::Created) && stale.contents.applied.is_empty() && stale.is_edit_in_doubt());
}

#[test]
fn a_record_under_another_uid_is_a_restore_unless_it_names_another_object() {
    let applied = json!({"fields": ["size"], "unreadable": {"password": "x"}});
    let restored = open(stored(json!({"uid": "old", "object": "one", "name": NAME, "applied": applied})));
    assert_eq!(restored.binding, Binding::Restored(bound(Origin::Created).into()));
    assert!(restored.contents.applied.fields.contains("size") && restored.contents.applied.unreadable.is_empty());
    assert_eq!(open(stored(json!({"uid": "old", "object": "two", "name": NAME}))).binding, Binding::Unbound);
}

#[test]
fn a_stamp_from_a_wrong_clock_changes_no_wait() {
    for since in ["2099-01-01T00:00:00Z", "1999-01-01T00:00:00Z", "soon"] {
        let binding = open(stored(json!({"creating": {"requestId": "r", "since": since}}))).binding;
        assert_eq!(binding.deadline(), Some(NOW.steady + 2 * TICK), "{since}");
    }
}

#[test]
fn with_no_record_status_says_what_the_object_has() {
    let binding = |shown: Shown| open(Stored { annotation: None, shown, ..stored(json!({})) }).binding;
    let (name, blank) = (Some(NAME.to_owned()), Shown::default);
    let inherited = |from_another_controller| {
        Binding::Inherited(Inherited { name: None, generation: 1, origin: Origin::Created, from_another_controller })
    };
    assert_eq!(binding(blank()), Binding::Unbound);
    assert_eq!(binding(Shown { name: name.clone(), ..blank() }), bound(Origin::Created));
    assert_eq!(binding(Shown { name: name.clone(), adopted: Some(true), ..blank() }), bound(Origin::Adopted));
    assert_eq!(binding(Shown { name: name.clone(), adopted: Some(false), ..blank() }), Binding::Observing { name });
    assert_eq!(binding(Shown { was_ready: true, by_another_controller: true, ..blank() }), inherited(true));
    assert_eq!(binding(Shown { was_ready: true, ..blank() }), inherited(false));
    assert!(binding(Shown { is_creating: true, ..blank() }).is_name_unknown());
}
