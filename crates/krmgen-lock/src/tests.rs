use serde_json::{Value, json};

use crate::{Error, Outline, diff};

/// As the first release wrote it. Users have committed files like this one, so it must never be edited.
const FORMAT_1: &str = r#"format 1
crd books.example.com Book Namespaced
storage v1
served v1 v1beta1
  spec object required
  spec.isbn string required {"maxLength":13,"pattern":"^[0-9]{13} ?$"}
  spec.notes object
  spec.notes{} any open
  spec.size int-or-string
  spec.tags array
  spec.tags[] string
"#;

fn crd(spec: &Value, versions: &[&str]) -> Value {
    let properties = json!({"kind": {"type": "string"}, "metadata": {"type": "object"}, "spec": spec});
    let schema = json!({"openAPIV3Schema": {"type": "object", "required": ["spec"], "properties": properties}});
    let version =
        |name: &&str| json!({"name": name, "served": true, "storage": *name == versions[0], "schema": schema});
    json!({"kind": "CustomResourceDefinition", "spec": {
        "group": "example.com",
        "names": {"kind": "Book", "plural": "books"},
        "scope": "Namespaced",
        "versions": versions.iter().map(version).collect::<Value>(),
    }})
}

#[test]
fn format_1_is_written_and_read() {
    let spec = json!({"type": "object", "required": ["isbn"], "properties": {
        "isbn": {"type": "string", "description": "Left out.", "pattern": "^[0-9]{13} ?$", "maxLength": 13},
        "notes": {"type": "object", "additionalProperties": {"x-kubernetes-preserve-unknown-fields": true}},
        "size": {"x-kubernetes-int-or-string": true, "anyOf": [{"type": "integer"}, {"type": "string"}]},
        "tags": {"type": "array", "items": {"type": "string"}},
    }});
    let outline = Outline::of_crd(&crd(&spec, &["v1", "v1beta1"])).unwrap();
    assert_eq!(outline.to_string(), FORMAT_1);
    assert_eq!(FORMAT_1.parse().as_ref(), Ok(&outline));
    assert_eq!(format!("\u{feff}# a comment\n{FORMAT_1}").replace('\n', "\r\n").parse(), Ok(outline));
}

#[test]
fn what_is_no_lock_or_no_crd_is_refused() {
    let refusal = |old, new| FORMAT_1.replace(old, new).parse::<Outline>().unwrap_err();
    assert_eq!(refusal("format 1", "format 2"), Error::Format("2".into()));
    assert_eq!(refusal("storage v1", "<<<<<<< HEAD"), Error::Line(3));
    assert_eq!(refusal("any open", "any ajar"), Error::Line(8));
    assert_eq!(refusal(":13,", ":,"), Error::Line(6));
    assert_eq!("".parse::<Outline>(), Err(Error::Line(1)));
    assert!(matches!(Outline::of_crd(&json!({"kind": "Pod"})), Err(Error::NotACrd(_))));
    assert_eq!(Outline::of_crd(&crd(&json!({}), &[])), Err(Error::NotACrd("storage version")));
}

/// The changes between two locks, with `!` before those that break.
fn changes(old: &str, new: &str) -> Vec<String> {
    let changes = diff(&old.parse().unwrap(), &new.parse().unwrap());
    changes.iter().map(|change| format!("{}{change}", if change.breaking { "!" } else { "" })).collect()
}

/// The same for two sets of fields, each of them given as lines of a lock with `;` between them.
fn field_changes(old: &str, new: &str) -> String {
    let lock = |fields: &str| {
        format!("format 1\ncrd a.b A Cluster\nstorage v1\nserved v1\n  {}\n", fields.replace(';', "\n "))
    };
    changes(&lock(old), &lock(new)).join("; ").replace(" (v1)", "")
}

#[test]
fn changes_of_fields_are_judged_by_what_stops_being_valid() {
    for (old, new, expected) in [
        ("a string", "a string", ""),
        ("a string", "a string; b object; b.c string required", "b is added"),
        ("a string", "a string; b string required", "!b is new and required"),
        ("a object; a.b string; c string", "c string", "!a is removed"),
        ("a array; a[] object; a[].b string", "a array; a[] object", "!a[].b is removed"),
        ("a string", "b string", "!a is removed; b is added"),
        ("a string", "a integer", "!a changes from string to integer"),
        ("a number", "a integer", "!a changes from number to integer"),
        ("a integer", "a number", "a changes from integer to number"),
        ("a string", "a int-or-string", "a changes from string to int-or-string"),
        ("a string", "a string required", "!a becomes required"),
        ("a string required", "a string", "a becomes optional"),
        ("a object open", "a object", "!a no longer keeps unknown fields"),
        ("a object open", "a object open; a.b string", "!a.b took anything, and must now be string"),
        ("a object; a.b string", "a object open", "a now keeps unknown fields; a.b is no longer checked"),
        ("a object; a.b string", "a object; a{} string", "a.b becomes an entry of a map; a{} is added"),
    ] {
        assert_eq!(field_changes(old, new), expected, "from {old} to {new}");
    }
}

#[test]
fn narrowed_validation_breaks_and_widened_does_not() {
    for (wide, narrow) in [
        ("{}", r#"{"pattern":"^a"}"#),
        ("{}", r#"{"format":"date"}"#),
        ("{}", r#"{"x-kubernetes-list-type":"set"}"#),
        (r#"{"nullable":true}"#, "{}"),
        (r#"{"maxLength":10}"#, r#"{"maxLength":9}"#),
        (r#"{"minimum":-1}"#, r#"{"minimum":0}"#),
        (r#"{"enum":["a","b"]}"#, r#"{"enum":["b"]}"#),
        (r#"{"x-kubernetes-validations":[]}"#, r#"{"x-kubernetes-validations":[{"rule":"self != ''"}]}"#),
    ] {
        let [wide, narrow] = [wide, narrow].map(|keywords| format!("a string {keywords}"));
        assert!(field_changes(&wide, &narrow).starts_with("!a "), "from {wide} to {narrow}");
        assert!(field_changes(&narrow, &wide).starts_with("a "), "from {narrow} to {wide}");
    }
}

#[test]
fn changes_of_names_and_versions_are_reported_once() {
    let after = |old, new| changes(FORMAT_1, &FORMAT_1.replace(old, new));
    assert_eq!(after("v1 v1beta1", "v1 v2"), ["!version v1beta1 is dropped", "version v2 is added"]);
    assert_eq!(after("storage v1", "storage v1beta1"), ["the storage version changes from v1 to v1beta1"]);
    assert_eq!(after("Namespaced", "Cluster"), ["!the scope changes from Namespaced to Cluster"]);
    assert_eq!(after("  spec.size int-or-string\n", ""), ["!spec.size is removed (v1, v1beta1)"]);
}
