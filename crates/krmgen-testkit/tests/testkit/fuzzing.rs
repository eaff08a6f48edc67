//! The fuzzer passes a faithful mapper, and names the path of each kind of fault.

use std::sync::{LazyLock, Mutex};

use krmgen_definition::Definition;
use krmgen_kind::fuzzer::{Category, Fuzzer, Limit};
use krmgen_kind::{FieldError, Kind, Mapper, Names, Part};
use krmgen_testkit::fuzz::{self, Failure, Settings};
use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage};
use serde_json::{Value, json};

static DESCRIPTORS: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut files = protox::compile(["gadget.proto"], [concat!(env!("CARGO_MANIFEST_DIR"), "/tests/testkit")]).unwrap();
    files.file.retain(|file| file.name() == "gadget.proto");
    files.encode_to_vec()
});

static DEFINITION: LazyLock<String> = LazyLock::new(|| {
    serde_json::to_string(&Definition { message: "test.Gadget".into(), ..Definition::default() }).unwrap()
});

/// Maps through proto JSON, with a fault of the test's choosing.
struct Half {
    fault: fn(&mut Value),
    seen: Mutex<Vec<Value>>,
}

impl Half {
    fn new(fault: fn(&mut Value)) -> Self {
        Self { fault, seen: Mutex::default() }
    }

    fn text(&self) -> String {
        serde_json::to_string(&*self.seen.lock().unwrap()).unwrap()
    }
}

impl Mapper for Half {
    fn to_proto(&self, pool: &DescriptorPool, json: &Value) -> Result<Vec<u8>, Vec<FieldError>> {
        Ok(DynamicMessage::deserialize(pool.get_message_by_name("test.Gadget").unwrap(), json).unwrap().encode_to_vec())
    }

    fn to_json(&self, pool: &DescriptorPool, resource: &[u8]) -> Result<Value, Vec<FieldError>> {
        let gadget = DynamicMessage::decode(pool.get_message_by_name("test.Gadget").unwrap(), resource).unwrap();
        let mut json = serde_json::to_value(gadget).unwrap();
        self.seen.lock().unwrap().push(json.clone());
        (self.fault)(&mut json);
        Ok(json)
    }
}

struct Gadget {
    spec: Half,
    status: Half,
    fuzzer: Fuzzer,
}

impl Kind for Gadget {
    fn names(&self) -> Names {
        Names { group: "example.com", version: "v1", kind: "Gadget", plural: "gadgets" }
    }

    fn definition(&self) -> &'static str {
        &DEFINITION
    }

    fn descriptors(&self) -> &'static [u8] {
        &DESCRIPTORS
    }

    fn mapper(&self, part: Part) -> &dyn Mapper {
        if part == Part::Spec { &self.spec } else { &self.status }
    }

    fn fuzzer(&self) -> Fuzzer {
        self.fuzzer.clone()
    }
}

fn all_but_maker() -> Fuzzer {
    let mut fuzzer = Fuzzer::new();
    fuzzer.identity("name").unimplemented("spare", Category::Internal).status("create_time").status("test.Part.wear");
    for field in
        "model battery mains parts readings colour enabled boxed warranty shown settings notes sizes".split(' ')
    {
        fuzzer.spec(field);
    }
    fuzzer.limit("notes", Limit::ProtoJson).limit("sizes", Limit::AtMostOne).limit("sizes", Limit::Integer);
    fuzzer
}

fn gadget(spec_fault: fn(&mut Value)) -> Gadget {
    Gadget { spec: Half::new(spec_fault), status: Half::new(|_| {}), fuzzer: all_but_maker().spec("maker").clone() }
}

fn crd(spec_properties: &Value) -> Value {
    let open =
        |properties| json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true, "properties": properties});
    let schema = json!({"properties": {"spec": open(spec_properties), "status": open(&json!({}))}});
    json!({"spec": {"versions": [{"name": "v1", "schema": {"openAPIV3Schema": schema}}]}})
}

fn check(kind: &Gadget) -> Result<(), Failure> {
    fuzz::check(kind, &crd(&json!({})), Settings::default())
}

fn report(spec_fault: fn(&mut Value)) -> String {
    check(&gadget(spec_fault)).unwrap_err().to_string()
}

fn remove(json: &mut Value, object: &str, member: &str) -> Option<Value> {
    json.pointer_mut(object)?.as_object_mut()?.remove(member)
}

#[test]
fn a_faithful_mapper_passes_and_sees_awkward_values_of_its_own_fields_only() {
    let kind = gadget(|_| {});
    check(&kind).unwrap();
    let (spec, status) = (kind.spec.text(), kind.status.text());
    for awkward in ["NaN", "-Infinity", "18446744073709551615", "書物", r#""enabled":false"#, r#""mains":{}"#] {
        assert!(spec.contains(awkward), "{awkward}");
    }
    let seen = kind.spec.seen.lock().unwrap();
    assert!(seen.iter().any(|json| json["colour"].is_number()), "no unknown enum number");
    for sizes in seen.iter().filter_map(|json| json["sizes"].as_array()) {
        assert!(sizes.len() == 1 && sizes[0].as_str().unwrap().parse::<i64>().is_ok(), "{sizes:?}");
    }
    let has = |text: &str, field| text.contains(&format!("\"{field}\":"));
    assert!(!["name", "spare", "wear", "createTime"].iter().any(|field| has(&spec, *field)));
    assert!(["parts", "wear", "createTime"].iter().all(|field| has(&status, *field)));
    assert!(!["spare", "serial", "screw", "model"].iter().any(|field| has(&status, *field)));
}

#[test]
fn a_dropped_field_is_reported_with_its_smallest_input_the_seed_and_a_remedy() {
    let report = report(|json| drop(remove(json, "", "maker")));
    assert!(report.starts_with("the spec round trip fails: maker was "), "{report}");
    assert!(report.contains("  maker: {omit: internal, because: REASON}"), "{report}");
    let input: Vec<_> = report.lines().skip_while(|line| !line.starts_with("Smallest input")).skip(1).collect();
    assert!(matches!(input[..], [maker, "Seed: KRMGEN_FUZZ_SEED=1"] if maker.starts_with("  maker: ")), "{report}");
}

#[test]
fn swapped_fields_are_caught() {
    let report = report(|json| {
        let (maker, model) = (remove(json, "", "maker"), remove(json, "", "model"));
        (json["maker"], json["model"]) = (model.unwrap_or_default(), maker.unwrap_or_default());
    });
    assert!(report.contains("fails: maker was ") || report.contains("fails: model was "), "{report}");
}

#[test]
fn a_lost_oneof_arm_is_caught_though_it_is_empty() {
    assert!(report(|json| drop(remove(json, "", "mains"))).contains("mains was set, and came back unset"));
}

#[test]
fn a_lost_explicit_false_is_caught() {
    let report = report(|json| json.as_object_mut().unwrap().retain(|name, value| name != "boxed" || *value == true));
    assert!(report.contains("boxed was set, and came back unset"), "{report}");
}

#[test]
fn a_deep_field_is_reached_with_no_random_cases_whatever_the_seed() {
    let kind = gadget(|json| {
        for part in json.get_mut("parts").and_then(Value::as_array_mut).into_iter().flatten() {
            remove(part, "/screw/thread", "pitch");
        }
    });
    for seed in 0..10 {
        let report = fuzz::check(&kind, &crd(&json!({})), Settings { seed, cases: 0 }).unwrap_err().to_string();
        assert!(report.contains("parts[0].screw.thread.pitch was "), "{report}");
        assert!(report.contains("  parts.screw.thread.pitch: {omit"), "{report}");
    }
}

#[test]
fn a_status_field_inside_a_spec_message_is_checked() {
    let kind = Gadget { status: Half::new(|json| drop(remove(json, "/parts/0", "wear"))), ..gadget(|_| {}) };
    assert!(check(&kind).unwrap_err().to_string().starts_with("the status round trip fails: parts[0].wear was "));
}

#[test]
fn values_that_krm_cannot_hold_may_be_left_out() {
    let kind = gadget(|json| {
        if let Some(readings) = json.get_mut("readings").and_then(Value::as_object_mut) {
            readings.retain(|_, reading| reading.is_number());
        }
        if let Some(notes) = json.get_mut("notes").and_then(Value::as_array_mut) {
            notes.retain(|note| !note.is_null());
        }
        json.as_object_mut().unwrap().retain(|name, value| name != "settings" || *value != json!({}));
    });
    check(&kind).unwrap();
}

#[test]
fn undeclared_and_stale_fields_fail() {
    let undeclared = check(&Gadget { fuzzer: all_but_maker(), ..gadget(|_| {}) });
    assert!(matches!(undeclared, Err(Failure::Undeclared { paths }) if paths == ["maker"]));
    let mut kind = gadget(|_| {});
    kind.fuzzer.spec("parts.gone");
    assert!(matches!(check(&kind), Err(Failure::Stale { fields }) if fields == ["parts.gone"]));
}

#[test]
fn json_must_fit_the_crd() {
    let crd = crd(&json!({"model": {"type": "integer"}}));
    let report = fuzz::check(&gadget(|_| {}), &crd, Settings::default()).unwrap_err().to_string();
    assert!(report.contains("spec.model is ") && report.contains("schema says integer"), "{report}");
}
