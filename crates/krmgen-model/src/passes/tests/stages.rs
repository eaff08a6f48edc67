//! What each stage settles.

use std::collections::HashSet;

use krmgen_definition::{Input, Method};

use super::super::{ALONE, CALLS, Draft, FIELDS, REVIEW, Staged};
use super::{config, protos};
use crate::targets::Targets;

#[test]
fn a_kind_passes_each_named_pass_once() {
    let passes = [ALONE.passes, CALLS.passes, FIELDS.passes, REVIEW.passes];
    let names: Vec<_> = passes.into_iter().flatten().map(|pass| pass.name).collect();
    assert_eq!(names[0], "names::name_the_crd");
    assert_eq!(names.iter().collect::<HashSet<_>>().len(), names.len(), "{names:?}");
}

#[test]
fn each_stage_settles_its_own_part_and_no_later_one() {
    let (config, protos, targets) = (config(&[]), protos(), Targets::default());
    let pot = config.kinds.iter().find(|kind| kind.kind == "TeaPot").unwrap();
    let named = Staged::from(Draft::new(&config, pot, &protos.pool, &protos.comments).unwrap()).run(&ALONE, &targets);
    assert_eq!(named.kind.definition.plural, "teapots");
    assert_eq!(named.resource.create.as_ref().unwrap().name(), "CreatePot");
    assert_eq!(named.kind.definition.methods.get, Method::default());

    let called = named.run(&CALLS, &targets);
    let definition = &called.kind.definition;
    assert_eq!(definition.methods.create.as_ref().unwrap().field_for(&Input::Id), Some("pot_id"));
    assert_eq!(definition.protocol.operation.as_ref().unwrap().state, "done");
    assert!(called.kind.schema.objects.is_empty());

    let shaped = called.run(&FIELDS, &targets);
    let schema = &shaped.kind.schema;
    assert!(schema.find(schema.spec, "litres").is_some() && schema.find(schema.spec, "warmth").is_none());
    assert!(shaped.kind.record.inferences.is_empty());

    let done = shaped.run(&REVIEW, &targets).done();
    assert_eq!(done.errors.0, []);
    assert!(!done.kind.record.inferences.is_empty());
}
