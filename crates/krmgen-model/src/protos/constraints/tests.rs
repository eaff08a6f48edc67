use serde_json::{Value, json};

use super::Constraints;
use crate::protos::compile_text;

/// Of the field `it`. `RULE` stands for the name of the option.
fn read(option: &str, body: &str) -> Constraints {
    let text = format!(
        r#"syntax = "proto3";
        import "buf/validate/validate.proto";
        import "validate/validate.proto";
        import "google/protobuf/duration.proto";
        import "google/protobuf/wrappers.proto";
        enum Tone {{ TONE_UNSPECIFIED = 0; LOW = 1; HIGH = 2; }}
        message Bell {{ {} }}"#,
        body.replace("RULE", option)
    );
    super::of(&compile_text(&text).unwrap().get_message_by_name("Bell").unwrap().get_field_by_name("it").unwrap())
}

fn buf(body: &str) -> Constraints {
    read("(buf.validate.field)", body)
}

#[track_caller]
fn gives(found: &Constraints, checks: Value) {
    assert_eq!(found.checks, serde_json::from_value(checks).unwrap());
    assert_eq!(found.unchecked, [""; 0]);
}

#[test]
fn both_families_of_rules_give_the_same_checks() {
    for (body, checks) in [
        (
            "sint32 it = 1 [RULE.sint32 = {gt: -5, lte: 9}];",
            json!({"minimum": -5, "exclusiveMinimum": true, "maximum": 9}),
        ),
        ("float it = 1 [RULE.float.lt = 0.1];", json!({"maximum": 0.1, "exclusiveMaximum": true})),
        (
            "string it = 1 [RULE.string = {len: 3, prefix: 'a.'}];",
            json!({"minLength": 3, "maxLength": 3, "pattern": r"^a\."}),
        ),
        ("string it = 1 [RULE.string = {in: ['x', 'y']}];", json!({"enum": ["x", "y"]})),
        ("bool it = 1 [RULE.bool.const = false];", json!({"enum": [false]})),
        ("Tone it = 1 [RULE.enum = {defined_only: true, not_in: [0]}];", json!({"enum": ["LOW", "HIGH"]})),
        ("google.protobuf.Int32Value it = 1 [RULE.int32.gte = 1];", json!({"minimum": 1})),
        (
            "repeated string it = 1 [RULE.repeated = {max_items: 4, unique: true, items: {string: {email: true}}}];",
            json!({"maxItems": 4, "listType": "set", "format": "email"}),
        ),
        (
            "map<string, uint32> it = 1 [RULE.map.min_pairs = 1, RULE.map.values.uint32.lte = 7];",
            json!({"minItems": 1, "maximum": 7}),
        ),
    ] {
        gives(&buf(body), checks.clone());
        gives(&read("(validate.rules)", body), checks);
    }
}

#[test]
fn a_field_is_required_where_the_service_would_refuse_its_absence() {
    for (body, required) in [
        ("int32 it = 1 [RULE.int32.gte = 1];", true),
        ("int32 it = 1 [RULE.int32.gte = 0];", false),
        ("double it = 1 [RULE.double = {in: [0, 0.5]}];", false),
        ("optional int32 it = 1 [RULE.int32.gte = 1];", false),
        ("int32 it = 1 [RULE.int32.gte = 1, RULE.ignore = IGNORE_IF_ZERO_VALUE];", false),
        ("int32 it = 1 [RULE.required = true, RULE.ignore = IGNORE_ALWAYS];", false),
        ("string it = 1 [RULE.string.uuid = true];", true),
        ("string it = 1 [RULE.string.pattern = '^a*$'];", false),
        ("bytes it = 1 [RULE.bytes.min_len = 1];", true),
        ("repeated string it = 1 [RULE.repeated.items.string.min_len = 1];", false),
        ("Bell it = 1 [RULE.required = true];", true),
        ("option (buf.validate.message).oneof = {fields: ['it']}; string it = 1 [RULE.string.min_len = 1];", false),
        ("Bell it = 1 [(validate.rules).message.required = true];", true),
        ("string it = 1 [(validate.rules).string = {min_len: 1, ignore_empty: true}];", false),
        ("option (validate.disabled) = true; string it = 1 [(validate.rules).string.min_len = 1];", false),
    ] {
        assert_eq!(buf(body).required, required, "{body}");
    }
}

#[test]
fn a_required_field_with_no_presence_cannot_be_zero() {
    gives(&buf("string it = 1 [RULE.required = true];"), json!({"minLength": 1}));
    gives(&buf("optional string it = 1 [RULE.required = true];"), json!({}));
    gives(&buf("repeated Tone it = 1 [RULE.required = true];"), json!({"minItems": 1}));
    assert_eq!(buf("Tone it = 1 [RULE.required = true];").checks.refused, ["TONE_UNSPECIFIED"]);
}

#[test]
fn a_rule_that_makes_no_check_is_named() {
    for (body, rule) in [
        ("int32 it = 1 [RULE.cel = {id: 'even', expression: 'this % 2 == 0'}];", "cel"),
        ("int32 it = 1 [RULE.int32 = {gt: 9, lt: 3}];", "int32.gt int32.lt"),
        ("int64 it = 1 [RULE.int64.lte = 9223372036854775807];", "int64.lte"),
        ("string it = 1 [RULE.string = {max_bytes: 9, example: 'a'}];", "string.max_bytes"),
        ("string it = 1 [RULE.string.pattern = '('];", "string.pattern"),
        ("google.protobuf.Duration it = 1 [RULE.duration.gt.seconds = 1];", "duration.gt"),
        ("map<string, string> it = 1 [RULE.map.keys.string.max_len = 3];", "map.keys.string.max_len"),
        (
            "repeated string it = 1 [RULE.repeated.items = {ignore: IGNORE_IF_ZERO_VALUE, string: {uri: true}}];",
            "repeated.items.string.uri",
        ),
    ] {
        let found = buf(body);
        assert_eq!(
            (found.unchecked.join(" ").as_str(), found.checks),
            (rule, serde_json::from_value(json!({})).unwrap())
        );
    }
}
