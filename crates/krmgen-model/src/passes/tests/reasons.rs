//! The reasons that the passes record.

use super::super::Draft;
use super::{CUP, POT, build, config, protos};
use crate::Place;
use crate::explanation::{Explanation, Inference, Reason, Role};

fn explain(kind: &str, settings: &[(&str, &str)]) -> Explanation {
    Explanation::of(build(settings).unwrap().kinds.iter().find(|it| it.config.kind == kind).unwrap())
}

fn on<'a>(explanation: &'a Explanation, topic: &str) -> &'a Inference {
    explanation.inferences.iter().find(|it| it.topic == topic).unwrap()
}

fn role<'a>(explanation: &'a Explanation, proto: &str, role: Role) -> Option<&'a Reason> {
    let fields = explanation.fields.iter().filter(|field| field.proto.as_deref() == Some(proto));
    fields.flat_map(|field| &field.roles).find(|it| it.role == role).map(|it| it.reason.as_ref().unwrap())
}

#[test]
fn a_later_inference_on_a_topic_takes_the_place_of_the_earlier() {
    let (config, protos) = (config(&[]), protos());
    let draft = Draft::new(&config, &config.kinds[0], &protos.pool, &protos.comments).unwrap();
    draft.explain("id", 1, "a guess");
    draft.explain("token", "none", "there is none");
    draft.explain(String::from("id"), 2, format_args!("{} facts", 3));
    let record = draft.record.take();
    let said: Vec<_> = record.inferences.iter().map(|it| (&*it.value, &*it.reason.because)).collect();
    assert_eq!(said, [("2", "3 facts"), ("none", "there is none")]);
}

#[test]
fn who_picks_the_id_is_put_down_to_the_evidence_or_to_the_setting() {
    let (pot, cup) = (explain("TeaPot", &[]), explain("TeaCup", &[]));
    assert_eq!(on(&pot, "id").reason.because, "Create's request takes an id or a name");
    assert_eq!(on(&pot, "id").reason.pass, "identity::choose_id");
    assert_eq!((&*on(&cup, "id").value, &on(&cup, "id").reason.setting), ("the service picks it", &None));
    let cup = explain("TeaCup", &[(CUP, "identity:\n  id: client\n")]);
    assert_eq!(on(&cup, "id").value, "the client picks it");
    assert_eq!(on(&cup, "id").reason.setting, Some(Place::line(CUP, 4)));
}

#[test]
fn an_inherited_setting_is_found_where_it_was_written() {
    let pot =
        explain("TeaPot", &[("krmgen.yaml", "presets:\n  bare:\n    labels: false\n"), (POT, "presets: [bare]\n")]);
    assert_eq!(on(&pot, "labels").value, "none");
    assert_eq!(on(&pot, "labels").reason.setting, Some(Place::line("krmgen.yaml", 4)));
}

#[test]
fn each_field_of_a_route_s_request_has_its_own_reason() {
    let route = "methods:\n  routes:\n    - name: Descale\n      fields: [scale]\n      request:\n        \
                 reason: {value: asked}\n        down_to: {field: scale}\n";
    let pot = explain("TeaPot", &[(POT, route)]);
    let route = pot.calls.iter().find(|call| call.step == "route").unwrap();
    let line = |reason: &Option<Reason>| reason.as_ref().unwrap().setting.as_ref().and_then(|place| place.line);
    let lines: Vec<_> = route.request.iter().map(|it| (&*it.field, line(&it.reason))).collect();
    assert_eq!(lines, [("down_to", Some(9)), ("name", None), ("reason", Some(8))]);
}

#[test]
fn a_role_that_config_gives_or_takes_away_is_not_put_down_to_the_protos() {
    let pot = explain("TeaPot", &[]);
    assert_eq!(role(&pot, "litres", Role::Immutable).unwrap().because, "its `field_behavior` is IMMUTABLE");
    assert_eq!(role(&pot, "blend", Role::Immutable), None);
    let settings = "fields:\n  litres: {immutable: false}\n  blend: {immutable: true}\n  warmth: {outputOnly: false}\n";
    let pot = explain("TeaPot", &[(POT, settings)]);
    assert_eq!(role(&pot, "litres", Role::Immutable), None);
    assert_eq!(role(&pot, "blend", Role::Immutable).unwrap().setting, Some(Place::line(POT, 5)));
    assert_eq!(role(&pot, "warmth", Role::Spec).unwrap().setting, Some(Place::line(POT, 6)));
    let pot = explain("TeaPot", &[(POT, "mask: {only: [scale]}\n")]);
    assert_eq!(role(&pot, "blend", Role::Immutable).unwrap().because, "`mask.only` says so");
}
