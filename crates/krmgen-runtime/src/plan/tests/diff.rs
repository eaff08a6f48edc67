use prost::Message;
use serde_json::json;

use super::fixture::{Case, MARKER, NAME};
use crate::plan::{Action, marker_for};

#[test]
fn a_create_holds_only_the_spec_and_the_labels() {
    let mut case = Case::new(json!({"displayName": "One", "tuning": {"threads": 2}}));
    case.object.0["metadata"]["labels"] = json!({"team": "a", "app.kubernetes.io/name": "Dropped"});
    let labels = json!({"krmgen-object": MARKER, "managed-by": "us", "team": "a"});
    assert_eq!(case.body(), json!({"displayName": "One", "tuning": {"threads": 2}, "labels": labels}));
}

#[test]
fn no_marker_is_expected_of_a_create_that_carries_no_labels() {
    let case = Case::new(json!({"size": 1}));
    assert_eq!(marker_for(&case.kind, &case.object).as_deref(), Some(MARKER));
    let case = case.rule("labels", json!({"sentAfterCreate": true}));
    assert_eq!(case.body(), json!({"size": 1}));
    assert_eq!(marker_for(&case.kind, &case.object), None);
}

#[test]
fn the_mask_names_top_level_fields_and_people_see_leaves() {
    let spec = json!({"displayName": "One", "size": 2, "tuning": {"threads": 4}});
    let case = Case::adopting(spec, json!({"displayName": "One", "size": 1, "tuning": {"threads": 2}}));
    assert_eq!(case.mask(), ["size", "tuning"]);
    let expected = json!([{"path": "spec.size", "actual": 1, "desired": 2}, {"path": "spec.tuning.threads", "actual": 2, "desired": 4}]);
    assert_eq!(json!(case.update().differences), expected);
}

#[test]
fn a_required_message_that_is_wanted_empty_goes_along_with_an_update() {
    let mut case = Case::adopting(json!({"size": 2, "tuning": {}}), json!({"size": 1}));
    let update = case.kind.definition.methods.update.as_mut().unwrap();
    update.request.retain(|_, input| *input != krmgen_definition::Input::Mask);
    assert_eq!(case.body().get("tuning"), None);
    case.kind.definition.rules.0.entry("tuning".into()).or_default().required = true;
    assert_eq!(case.body()["tuning"], json!({}));
}

#[test]
fn unset_is_no_opinion_at_any_depth() {
    let spec = json!({"tier": "TIER_UNSPECIFIED", "tuning": {"threads": 2}, "steps": [{"number": 1}]});
    let actual = json!({"size": 9, "tier": "BASIC", "tuning": {"threads": 2, "engine": "v8"},
        "steps": [{"number": 1, "protocol": "tcp"}]});
    assert!(Case::adopting(spec, actual).mask().is_empty());
}

#[test]
fn explicit_defaults_are_opinions() {
    let spec =
        json!({"displayName": "", "size": 0, "enabled": false, "tags": [], "env": {}, "tuning": {}, "audited": false});
    let actual = json!({"displayName": "One", "size": 1, "enabled": true, "tags": ["a"], "env": {"A": "1"},
        "tuning": {"threads": 2}});
    let case = Case::adopting(spec, actual);
    assert_eq!(case.mask(), ["audited", "display_name", "enabled", "env", "size", "tags", "tuning"]);
    assert_eq!(case.body(), json!({"name": NAME, "tuning": {}, "audited": false, "labels": {"managed-by": "us"}}));
}

#[test]
fn an_empty_message_may_hold_what_the_service_fills_in() {
    let mut case = Case::adopting(json!({"tuning": {}}), json!({"tuning": {"threads": 2}}));
    assert_eq!(case.converge().len(), 1);
    assert_eq!(case.actual()["tuning"], json!({"engine": "default"}));
    assert!(case.mask().is_empty());
}

#[test]
fn one_arm_of_a_oneof_clears_the_others() {
    let mut case = Case::created(json!({"bucket": "b"}));
    assert_eq!(case.set_spec(json!({"disk": {}})).converge(), [["disk"]]);
    assert_eq!((&case.actual()["disk"], case.actual().get("bucket")), (&json!({}), None));
}

#[test]
fn an_update_keeps_siblings_and_fields_newer_than_our_protos() {
    let mut case = Case::adopting(
        json!({"tuning": {"threads": 4}}),
        json!({"tuning": {"threads": 2, "engine": "v8"}, "state": "UP"}),
    );
    let tuning = case.actual.as_mut().unwrap().get_field_by_name_mut("tuning").unwrap().as_message_mut().unwrap();
    tuning.merge([0xf8, 0x01, 0x07].as_slice()).unwrap();
    assert_eq!((&case.body()["tuning"], case.body().get("state")), (&json!({"threads": 4, "engine": "v8"}), None));
    let sent = case.update().body.get_field_by_name("tuning").unwrap().into_owned();
    assert_eq!(
        sent.as_message().unwrap().unknown_fields().map(prost_reflect::UnknownField::number).collect::<Vec<_>>(),
        [31]
    );
}

#[test]
fn list_elements_merge_by_key_and_never_by_position() {
    let actual = json!([{"id": "a", "number": 1, "protocol": "tcp"}, {"id": "b", "number": 2, "protocol": "udp"}]);
    let wanted = json!([{"id": "b", "number": 3}, {"id": "c"}]);
    let body =
        Case::adopting(json!({"ports": wanted, "steps": wanted}), json!({"ports": actual, "steps": actual})).body();
    assert_eq!(body["steps"], wanted);
    assert_eq!(body["ports"], json!([{"id": "b", "number": 3, "protocol": "udp"}, {"id": "c"}]));
}

#[test]
fn only_unordered_lists_compare_as_sets() {
    let (one, other) =
        (json!([{"number": 1}, {"number": 1, "id": "a"}]), json!([{"number": 1, "id": "a"}, {"number": 1, "id": "b"}]));
    let spec = json!({"tags": ["a", "b", "a"], "peers": one, "steps": one});
    assert_eq!(Case::adopting(spec, json!({"tags": ["b", "a"], "peers": other, "steps": other})).mask(), ["steps"]);
    assert_eq!(Case::adopting(json!({"peers": [{"number": 1}]}), json!({"peers": other})).mask(), ["peers"]);
}

#[test]
fn a_map_is_managed_whole_bar_the_keys_of_the_service() {
    let case = Case::adopting(json!({"env": {"A": "1"}}), json!({"env": {"A": "1", "B": "2", "SYS_X": "3"}}));
    assert_eq!(case.body()["env"], json!({"A": "1", "SYS_X": "3"}));
    assert_eq!(json!(case.update().differences), json!([{"path": "spec.env.B", "actual": "2", "desired": null}]));
}

#[test]
fn durations_and_names_compare_by_meaning() {
    let spec = json!({"tuning": {"timeout": "1.50s"}, "networkRef": {"external": "n"}});
    let with = |name: &str, network: &str| {
        Case::adopting(spec.clone(), json!({"name": name, "network": network, "tuning": {"timeout": "1.500s"}})).mask()
    };
    assert!(with(NAME, "//net.example.com/projects/demo/networks/n").is_empty());
    assert_eq!(with(NAME, "projects/other/networks/n"), ["network"]);
    let numbered = NAME.replace("demo", "42");
    assert!(with(&numbered, "projects/42/networks/n").is_empty());
    assert_eq!(with(&numbered, "projects/43/networks/n"), ["network"]);
}

#[test]
fn metadata_labels_merge_by_key_and_only_ours_are_removed() {
    let mut case = Case::adopting(json!({}), json!({"labels": {"theirs": "x"}}));
    assert!(case.mask().is_empty(), "the managed-by label causes no update");
    case.object.0["metadata"]["labels"] = json!({"team": "a"});
    case.converge();
    assert_eq!(case.actual()["labels"], json!({"theirs": "x", "team": "a", "managed-by": "us"}));
    case.object.0["metadata"]["labels"] = json!({});
    case.converge();
    assert_eq!(case.actual()["labels"], json!({"theirs": "x", "managed-by": "us"}));
}

#[test]
fn the_managed_by_label_goes_along_with_another_update() {
    let mut case = Case::adopting(json!({"size": 1}), json!({}));
    assert_eq!(case.converge(), [["size", "labels"]]);
    assert_eq!(case.set_spec(json!({"size": 2})).converge(), [["size"]]);
}

#[test]
fn labels_in_the_spec_are_managed_whole() {
    let mut case = Case::adopting(json!({"labels": {"a": "1"}}), json!({"labels": {"theirs": "x", "sys-id": "7"}}));
    case.object.0["metadata"]["labels"] = json!({"team": "a"});
    assert_eq!(case.body()["labels"], json!({"a": "1", "sys-id": "7", "managed-by": "us"}));
}

#[test]
fn an_immutable_difference_blocks_with_its_path() {
    let mut case = Case::adopting(json!({"zone": "b", "size": 2}), json!({"zone": "a"}));
    assert!(case.blocked().starts_with("spec.zone: cannot be changed"));
    case.set_spec(json!({"size": 2})).kind.definition.methods.update = None;
    assert!(case.blocked().starts_with("spec.size: cannot be changed"));
}

#[test]
fn a_label_does_not_block_a_resource_that_cannot_change() {
    let mut case = Case::adopting(json!({}), json!({}));
    case.kind.definition.methods.update = None;
    case.object.0["metadata"]["labels"] = json!({"team": "a"});
    let plan = case.plan().unwrap();
    assert!(
        matches!(plan.action, Action::Nothing) && plan.unsent[0].starts_with("metadata.labels.team is not applied")
    );
}

#[test]
fn an_unmanaged_field_is_left_alone_by_other_edits() {
    let spec = json!({"size": 1, "tuning": {"threads": 1, "verbose": true}, "env": {"A.B": "1"}});
    let mut case = Case::adopting(spec, json!({"size": 5, "tuning": {"threads": 8}, "env": {"A.B": "2"}}));
    case.annotate("unmanaged", "spec.size, spec.tuning.threads,spec.env.A.B");
    assert_eq!(case.mask(), ["tuning"]);
    assert_eq!(case.body()["tuning"], json!({"threads": 8, "verbose": true}));
    assert!(case.annotate("unmanaged", "spec.sise").blocked().contains("\"spec.sise\" is not a field"));
}

#[test]
fn a_field_inside_a_message_that_is_shown_as_json_can_be_unmanaged() {
    let spec = json!({"tuning": {"threads": 1, "verbose": true}});
    let mut case = Case::adopting(spec, json!({"tuning": {"threads": 8}}));
    let tuning = case.kind.definition.layout.objects[0].fields.iter_mut().find(|field| field.name == "tuning");
    tuning.unwrap().shape = krmgen_definition::Shape::Json;
    assert_eq!(
        case.annotate("unmanaged", "spec.tuning.threads").body()["tuning"],
        json!({"threads": 8, "verbose": true})
    );
    for wrong in ["spec.tuning.treads", "spec.tuning.threads.more", "spec.displayName.more"] {
        assert!(case.annotate("unmanaged", wrong).blocked().contains("is not a field"), "{wrong}");
    }
}

#[test]
fn a_tombstone_is_undeleted_or_blocks() {
    let mut case = Case::adopting(json!({}), json!({"state": "DELETED"}));
    let marker = json!({"field": "state", "values": ["DELETED"], "undelete": null});
    case.kind.definition.methods.soft_delete = serde_json::from_value(marker).unwrap();
    assert!(case.blocked().contains("its name is reserved"));
    case.kind.definition.methods.soft_delete.as_mut().unwrap().undelete = Some(krmgen_definition::Method::default());
    assert!(matches!(case.plan().unwrap().action, Action::Undelete));
    assert!(case.edit_outside("state", json!("UP")).mask().is_empty());
}
