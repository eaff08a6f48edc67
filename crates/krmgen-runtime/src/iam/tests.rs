//! Entries, and edits of a policy, with the right values written out.

use std::sync::LazyLock;

use krmgen_definition::PolicyRole;
use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage};
use serde_json::{Value, json};

use super::{Change, Declaration, Entry, Policy, Reach, apply, can_hold};
use crate::message::message_to_json;

static POOL: LazyLock<DescriptorPool> = LazyLock::new(|| {
    let source = r#"syntax = "proto3";
        message Policy { int32 version = 1; repeated Binding bindings = 2; repeated Audit audit_configs = 3; }
        message Binding { string role = 1; repeated string members = 2; Condition condition = 3; }
        message Condition { string expression = 1; string title = 2; string description = 3; }
        message Audit { string service = 1; repeated Log audit_log_configs = 2; }
        message Log { enum Type { NONE = 0; READ = 1; WRITE = 2; } Type log_type = 1; repeated string exempted_members = 2; }
        message Plain { message Binding { string role = 1; repeated string members = 2; } repeated Binding bindings = 1; }"#;
    let (file, mut pool) = (protox::file::File::from_source("policy.proto", source).unwrap(), DescriptorPool::new());
    pool.add_file_descriptor_proto(file.file_descriptor_proto().clone()).unwrap();
    pool
});

pub fn policy(json: Value) -> DynamicMessage {
    DynamicMessage::deserialize(POOL.get_message_by_name("Policy").unwrap(), json).unwrap()
}

pub fn grant(member: &str) -> Entry {
    Entry::Grant { role: "r".into(), condition: None, member: member.into() }
}

fn entries(role: PolicyRole, spec: &Value) -> Vec<Entry> {
    Declaration::of(role, spec).entries.into_values().collect()
}

fn write(read: &DynamicMessage, add: Vec<Entry>, remove: &[Entry]) -> Option<(DynamicMessage, Vec<String>)> {
    let change = Change { add, remove: remove.iter().map(Entry::digest).collect(), sparing: None };
    apply((read, &Policy::of(read)), &[&change]).unwrap()
}

#[test]
fn a_digest_is_as_stored_records_have_it_and_the_same_for_each_spelling() {
    for spelling in ["user:ada@x.org", "user:Ada@X.org", "deleted:user:ada@x.org?uid=12"] {
        assert_eq!(grant(spelling).digest(), "eTrjDadggUEdur3Q");
    }
    for (one, other) in [("user:a@x.org", "group:a@x.org"), ("principal://p/Ada", "principal://p/ada")] {
        assert_ne!(grant(one).digest(), grant(other).digest());
    }
}

#[test]
fn an_error_blames_only_a_member_that_it_names_whole() {
    let error = "INVALID_ARGUMENT: Service account Nada@x.org does not exist.";
    assert!(grant("serviceAccount:nada@x.org").is_named_in(error));
    assert!(!grant("user:ada@x.org").is_named_in(error));
    assert!(!grant("domain:exist").is_named_in(error));
}

#[test]
fn a_condition_is_a_part_of_a_grant_and_needs_version_3_to_come_and_to_go() {
    let condition = json!({"title": "t", "expression": "e"});
    let conditional = entries(PolicyRole::Member, &json!({"role": "r", "member": "user:a", "condition": condition}));
    let plain = json!({"role": "r", "members": ["user:a"]});
    let (mut both, mask) =
        write(&policy(json!({"version": 1, "bindings": [plain]})), conditional.clone(), &[]).unwrap();
    let second = json!({"role": "r", "members": ["user:a"], "condition": condition});
    assert_eq!((message_to_json(&both), mask), (json!({"version": 3, "bindings": [plain, second]}), vec![]));
    both.clear_field_by_name("version");
    let (left, _) = write(&both, Vec::new(), &conditional).unwrap();
    assert_eq!(message_to_json(&left), json!({"version": 3, "bindings": [plain]}));

    let without_conditions = DynamicMessage::new(POOL.get_message_by_name("Plain").unwrap());
    assert!(can_hold(&without_conditions, &grant("user:a")) && !can_hold(&without_conditions, &conditional[0]));
}

#[test]
fn a_write_keeps_fields_that_the_protos_lack_and_is_not_made_for_nothing() {
    // Field 9 of the policy, and field 8 of its binding.
    let bytes = [b"\x12\x0d\x0a\x01r\x12\x06user:a\x40\x07".as_slice(), b"\x48\x05"].concat();
    let read = DynamicMessage::decode(POOL.get_message_by_name("Policy").unwrap(), bytes.as_slice()).unwrap();
    let (added, _) = write(&read, vec![grant("user:b")], &[]).unwrap();
    assert_eq!(write(&added, Vec::new(), &[grant("user:b")]).unwrap().0.encode_to_vec(), bytes);
    assert!(write(&read, vec![grant("user:A")], &[grant("user:c")]).is_none());
}

#[test]
fn audit_configs_are_masked_only_when_they_change() {
    let spec = json!({"service": "s", "auditLogConfigs": [{"logType": "READ", "exemptedMembers": ["user:a"]}]});
    let ours = entries(PolicyRole::Audit, &spec);
    let (written, mask) = write(&policy(json!({})), ours.clone(), &[]).unwrap();
    assert_eq!(message_to_json(&written), json!({"auditConfigs": [spec]}));
    assert_eq!(mask, ["bindings", "etag", "audit_configs"]);
    assert_eq!(write(&written, vec![grant("user:a")], &[]).unwrap().1, [""; 0]);
    assert_eq!(message_to_json(&write(&written, Vec::new(), &ours).unwrap().0), json!({}));
}

#[test]
fn only_objects_that_could_undo_each_other_overlap() {
    let all =
        [Reach::SomeGrants, Reach::AllGrants, Reach::Everything, Reach::Audit("a".into()), Reach::Audit("b".into())];
    let row = |one: &Reach| all.iter().map(|other| if one.overlaps(other) { 'x' } else { '.' }).collect::<String>();
    assert_eq!(all.each_ref().map(row), [".xx..", "xxx..", "xxxxx", "..xx.", "..x.x"]);
}
