//! Settings that nothing uses, and requests that cannot be built.

use super::{CUP, POT, build};
use crate::Place;

/// The cause of the one mistake that a setting on line 3 makes.
#[track_caller]
fn refusal(file: &str, setting: &str) -> String {
    let Err(mut errors) = build(&[(file, setting)]) else { panic!("{setting} is accepted") };
    assert_eq!(errors.0.iter().map(|it| &it.place).collect::<Vec<_>>(), [&Place::line(file, 3)], "{errors}");
    errors.0.remove(0).cause
}

#[test]
fn a_setting_that_nothing_uses_is_refused() {
    for (file, setting, cause) in [
        (CUP, "methods: {poll: GetOperation}", "`methods.poll`: no write of this kind returns an operation"),
        (CUP, "methods: {operation: {state: done}}", "`methods.operation`: no write"),
        (CUP, "methods: {operation: false}", "`methods.operation`: no write"),
        (POT, "methods: {operation: false, poll: GetOperation}", "`methods.poll`: `methods.operation` is false"),
        (CUP, "mask: {camelCase: true}", "`mask.camelCase`: no update of this kind takes a mask"),
        (CUP, "mask: {prefix: cup.}", "`mask.prefix`"),
        (CUP, "mask: {oneAtATime: true}", "`mask.oneAtATime`"),
        (CUP, "mask: {leaves: ['*']}", "`mask.leaves`"),
        (POT, "methods: {updateStyle: replace}", "`methods.updateStyle`"),
        (CUP, "identity: {uniqueKey: [glaze]}", "`identity.uniqueKey`: there is no List"),
        (POT, "identity: {uniqueKey: [blend]}", "`identity.uniqueKey`: the service does not pick the id"),
        (CUP, "methods: {delete: false, deleteNeedsForce: true}", "`methods.deleteNeedsForce`"),
        (CUP, "labels: {sentAfterCreate: true}", "`labels`"),
    ] {
        let said = refusal(file, setting);
        assert!(said.starts_with(&format!("nothing uses {cause}")), "{setting}: {said}");
    }
}

#[test]
fn the_same_settings_are_accepted_where_they_are_used() {
    for (file, setting) in [
        (POT, "methods: {poll: GetOperation, operation: {state: done}}"),
        (POT, "methods: {operation: false}"),
        (POT, "mask: {camelCase: true, prefix: pot., oneAtATime: true, leaves: ['*']}"),
        (CUP, "methods: {updateStyle: mergePatch}\nmask: {oneAtATime: true}"),
        (CUP, "methods: {create: {request: {set.glaze: {field: glaze}}}}"),
        (CUP, "mask: {only: [glaze]}"),
        (POT, "identity: {id: server, uniqueKey: [blend]}"),
        (CUP, "methods: {create: {request: {count: id, flaw.place: {field: glaze}}}}"),
    ] {
        assert_eq!(build(&[(file, setting)]).err(), None, "{setting}");
    }
}

#[test]
fn what_a_kind_inherits_need_not_apply_to_it() {
    let project = "defaults: {mask: {camelCase: true}}\npresets: {slow: {methods: {poll: GetOperation}}}\n";
    assert_eq!(build(&[("krmgen.yaml", project), (CUP, "presets: [slow]")]).unwrap().warnings, []);
}

#[test]
fn a_request_that_cannot_be_built_is_refused() {
    for (request, cause) in [
        ("set.cracks.place: name", "the path goes through the list `cracks`"),
        ("set.cracks: name", "it is `repeated Crack`, and that needs a string"),
        ("by_guest.name: name", "the path goes through the map `by_guest`"),
        ("flaw.place: {field: cracks.place}", "the path goes through the list `cracks`"),
        ("set: body", "it is `repeated Cup`, and that needs `Cup`"),
        ("flaw: body", "it is `Crack`, and that needs `Cup`"),
        ("count: name", "it is `int32`, and that needs a string"),
        ("count: force", "it is `int32`, and that needs a bool"),
        ("flaw: id", "it is `Crack`, and that needs a string or a number"),
        ("flaw: mask", "that needs a FieldMask or a string"),
        ("count: {field: glaze}", "it is `int32`, and that needs `string`"),
        ("flaw: {field: cracks}", "that needs `repeated Crack`"),
        ("flaw.place: {added: glaze}", "`glaze` is no list"),
        ("count: {value: many}", "cannot take the constant \"many\": it is `int32`"),
        ("count: {spec: cracks}", "that needs a list"),
        ("flaw.place: operation", "only a poll has an operation"),
    ] {
        let said = refusal(CUP, &format!("methods: {{create: {{request: {{{request}}}}}}}"));
        assert!(said.ends_with(cause), "{request}: {said}");
    }
}

#[test]
fn an_inherited_request_that_cannot_be_built_is_a_warning() {
    let project = "presets: {batch: {methods: {create: {request: {by_guest.name: name}}}}}\n";
    let warnings = build(&[("krmgen.yaml", project), (CUP, "presets: [batch]")]).unwrap().warnings;
    assert_eq!(warnings.iter().map(|it| &it.place).collect::<Vec<_>>(), [&Place::line("krmgen.yaml", 2)]);
}
