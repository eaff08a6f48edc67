//! Seeded histories of edits, from the spec and from outside.

use fastrand::Rng;
use serde_json::{Value, json};

use super::fixture::{Case, masked};
use crate::message::{self, message_to_json, other_arms};
use crate::plan::Action;

const SEEDS: u64 = 150;

/// Some of the members. Few distinct values make equal fields and explicit defaults common.
fn some_of<const N: usize>(rng: &mut Rng, members: [(&str, Value); N]) -> Value {
    members.into_iter().filter(|_| rng.bool()).collect()
}

fn word(rng: &mut Rng) -> Value {
    json!(rng.choice(["", "a", "b"]))
}

fn tuning(rng: &mut Rng) -> Value {
    let timeout = json!(rng.choice(["0s", "1.5s"]));
    let members = [("threads", json!(rng.u8(..3))), ("verbose", json!(rng.bool())), ("timeout", timeout)];
    some_of(rng, members)
}

fn ports(rng: &mut Rng) -> Value {
    let mut ids = ["a", "b", "c"];
    rng.shuffle(&mut ids);
    let count = rng.usize(..=3);
    let port = |id: &&str| {
        let members = [("number", json!(rng.u8(..2))), ("protocol", word(rng))];
        let mut port = some_of(rng, members);
        port["id"] = json!(id);
        port
    };
    ids[..count].iter().map(port).collect()
}

fn fields(rng: &mut Rng) -> Value {
    let entries = [("a", word(rng)), ("b", word(rng))];
    let members = [
        ("displayName", word(rng)),
        ("size", json!(rng.u8(..3))),
        ("enabled", json!(rng.bool())),
        ("audited", json!(rng.bool())),
        ("tier", json!(rng.choice(["TIER_UNSPECIFIED", "BASIC", "PREMIUM"]))),
        ("tuning", tuning(rng)),
        ("tags", (0..rng.u8(..3)).map(|_| word(rng)).collect()),
        ("ports", ports(rng)),
        ("steps", ports(rng)),
        ("peers", ports(rng)),
        ("env", some_of(rng, entries.clone())),
        ("labels", some_of(rng, entries)),
        if rng.bool() { ("disk", tuning(rng)) } else { ("bucket", word(rng)) },
    ];
    some_of(rng, members)
}

/// Calls `check` on each state of each history, and then converges.
fn for_each_state(check: impl Fn(u64, &mut Case)) {
    for seed in 0..SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let mut case = Case::adopting(json!({}), fields(rng));
        case.kind.definition.keep_removed_scalars = rng.bool();
        if rng.bool() {
            case.kind.definition.methods.mask.descend = vec!["tuning".into()];
        }
        for _ in 0..4 {
            let mut spec = fields(rng);
            if rng.bool() {
                spec["password"] = json!({"value": rng.choice(["first", "second"])});
            }
            case.set_spec(spec).edit_outside("size", json!(rng.u8(..3))).edit_outside("ports", ports(rng));
            check(seed, &mut case);
            case.converge();
        }
    }
}

#[test]
fn one_update_applies_a_plan_and_planning_again_gives_nothing() {
    for_each_state(|seed, case| {
        let before = (case.object.spec().clone(), case.actual(), case.record.clone());
        let masks = case.converge();
        assert!(masks.len() <= 1, "seed {seed}: {masks:?} from {before:?}");
        assert_eq!(case.mask(), [""; 0], "seed {seed}");
    });
}

#[test]
fn a_field_outside_the_mask_never_changes() {
    for_each_state(|seed, case| {
        let Action::Update(update) = case.plan().unwrap().action else { return };
        let mask = update.next_call(&case.kind.definition, |_| true).unwrap().mask;
        assert!(!mask.is_empty(), "seed {seed}");
        // A service that ignores the mask ends up the same as one that follows it.
        let followed = masked(case.actual.clone().unwrap(), &update.body, &mask);
        let [mut followed, mut body] = [&followed, &update.body].map(message_to_json);
        if !case.kind.definition.methods.mask.descend.is_empty() {
            // Paths inside a message cannot say whether an empty one is there.
            for side in [&mut followed, &mut body] {
                side.as_object_mut().unwrap().entry("tuning").or_insert(json!({}));
            }
        }
        assert_eq!(followed, body, "seed {seed}");
    });
}

#[test]
fn a_field_that_no_spec_gave_is_never_sent() {
    for_each_state(|seed, case| {
        for path in case.mask() {
            let field = case.kind.message.get_field_by_name(message::top_field(&path)).unwrap();
            let applied = case.record.applied.fields.iter().any(|applied| message::top_field(applied) == field.name());
            let labelled = field.name() == "labels" && !case.record.applied.labels.is_empty();
            assert!(case.object.spec().get(field.json_name()).is_some() || applied || labelled, "seed {seed}: {path}");
        }
    });
}

#[test]
fn after_converging_the_resource_has_each_scalar_of_the_spec() {
    for_each_state(|seed, case| {
        case.converge();
        let (actual, wanted) = (case.actual.as_ref().unwrap(), case.desired().unwrap().message);
        for name in ["display_name", "size", "enabled", "bucket"] {
            let field = case.kind.message.get_field_by_name(name).unwrap();
            if case.object.spec().get(field.json_name()).is_some() {
                assert_eq!(actual.get_field(&field), wanted.get_field(&field), "seed {seed}: {name}");
                assert!(!other_arms(&field).iter().any(|arm| actual.has_field(arm)), "seed {seed}: {name}");
            }
        }
    });
}
