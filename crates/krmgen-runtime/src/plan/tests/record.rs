use serde_json::json;

use super::fixture::{Case, NAME};
use crate::plan::Record;

fn stored(uid: &str, generation: i64) -> Case {
    let mut case = Case::created(json!({"size": 1}));
    let text = case.record.encode(uid, generation);
    case.annotate("sync-record", &text);
    case
}

fn read(case: &Case) -> Option<Record> {
    Record::read(&case.kind, &case.object).unwrap().map(|(record, _)| record)
}

#[test]
fn the_format_is_stable() {
    let case = stored("u-1", 1);
    let expected = format!(
        r#"{{"version":1,"uid":"u-1","generation":1,"name":"{NAME}","applied":{{"fields":["size"]}},"revision":"+"}}"#
    );
    assert_eq!(case.object.annotation("example.com/sync-record"), Some(expected.as_str()));
    assert_eq!(read(&case), Some(case.record));
}

#[test]
fn every_member_of_the_first_release_is_read() {
    let applied = json!({"fields": ["size"], "labels": ["team"], "unsent": {"a": "b"}, "filled": ["tuning"],
        "unreadable": {"password": "4EHvQoZR5AWasJ8G"}});
    let stored = json!({"version": 1, "uid": "u-1", "generation": 1, "name": NAME,
        "creating": {"requestId": "r", "parent": "p", "generation": 1, "since": "2025-01-01T00:00:00Z", "made": "m"},
        "operation": {"name": "operations/1", "verb": "create", "applied": applied},
        "applied": applied, "revision": "7", "inherited": 1});
    let mut case = Case::new(json!({}));
    case.annotate("sync-record", &stored.to_string());
    assert_eq!(serde_json::from_str::<serde_json::Value>(&read(&case).unwrap().encode("u-1", 1)).unwrap(), stored);
}

#[test]
fn a_copied_record_is_ignored_and_a_stale_one_keeps_only_its_name() {
    assert_eq!(read(&stored("u-2", 1)), None);
    let mut stale = stored("u-1", 1);
    stale.object.0["status"] = json!({"observedGeneration": 2});
    assert_eq!(read(&stale), Some(Record { name: Some(NAME.into()), ..Record::default() }));
}

#[test]
fn a_newer_or_damaged_record_blocks() {
    let mut case = Case::new(json!({}));
    for (text, expected) in [(r#"{"version":2,"uid":"u-1"}"#, "has version 2"), ("{", "is damaged")] {
        case.annotate("sync-record", text);
        assert!(Record::read(&case.kind, &case.object).unwrap_err().message.contains(expected));
    }
}
