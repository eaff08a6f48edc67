//! Compiles the generated files of `AwkwardManual` again, around a `mapper.rs` that can be made to go wrong.
#![cfg(test)]

#[path = "../../services/awkward/src/manual/mapper.rs"]
mod faithful;
#[path = "../../services/awkward/src/manual/fuzzer.generated.rs"]
mod fuzzer;
#[path = "../../services/awkward/src/manual/hooks.rs"]
mod hooks;
#[path = "../../services/awkward/src/manual/kind.generated.rs"]
mod kind;
mod mapper;
#[path = "../../services/awkward/src/manual/mapper.generated.rs"]
mod mappers;

use awkward_service::manual::types;
use awkward_service::pb;
use kind::KIND;
use krmgen_kind::fuzzer::Fuzzer;
use krmgen_kind::{Kind, Mapper, Names, Part};
use krmgen_testkit::fuzz::{self, Failure, Settings};
use mapper::{FAULT, Fault};
use prost::Message;
use prost_types::{FieldDescriptorProto, FileDescriptorSet};

static DESCRIPTORS: &[u8] = include_bytes!("../../services/awkward/src/descriptors.generated.binpb");

fn check(kind: &dyn Kind, fault: Option<Fault>) -> Result<(), Failure> {
    FAULT.set(fault);
    let crd = krmgen_yaml::parse(include_str!("../../services/awkward/src/manual/crd.generated.yaml")).unwrap();
    fuzz::check(kind, &crd[0].value, Settings::default())
}

fn report(fault: Fault) -> String {
    check(&KIND, Some(fault)).unwrap_err().to_string()
}

#[test]
fn with_no_fault_it_passes() {
    check(&KIND, None).unwrap();
}

#[test]
fn a_dropped_field_is_named() {
    let report = report(Fault::Drop);
    assert!(report.starts_with("the spec round trip fails: last was "), "{report}");
    assert!(report.contains("last: {omit: internal, because: REASON}"), "{report}");
}

#[test]
fn one_of_two_swapped_fields_is_named() {
    let report = report(Fault::Swap);
    assert!(report.starts_with("the spec round trip fails: first was "), "{report}");
}

#[test]
fn a_lost_oneof_arm_is_named() {
    let report = report(Fault::LoseArm);
    assert!(report.starts_with("the spec round trip fails: limit.bytes was "), "{report}");
}

/// The kind as generated, over protos that have changed since.
struct Outgrown(&'static [u8]);

impl Kind for Outgrown {
    fn descriptors(&self) -> &'static [u8] {
        self.0
    }

    fn names(&self) -> Names {
        KIND.names()
    }

    fn definition(&self) -> &'static str {
        KIND.definition()
    }

    fn mapper(&self, part: Part) -> &dyn Mapper {
        KIND.mapper(part)
    }

    fn fuzzer(&self) -> Fuzzer {
        KIND.fuzzer()
    }
}

#[test]
fn a_new_proto_field_is_named() {
    let mut set = FileDescriptorSet::decode(DESCRIPTORS).unwrap();
    let mut messages = set.file.iter_mut().flat_map(|file| &mut file.message_type);
    let fields = &mut messages.find(|message| message.name() == "Manual").unwrap().field;
    let (name, json_name) = (Some("middle".to_owned()), Some("middle".to_owned()));
    fields.push(FieldDescriptorProto { name, json_name, number: Some(99), ..fields[0].clone() });
    let failure = check(&Outgrown(set.encode_to_vec().leak()), None).unwrap_err();
    assert!(matches!(&failure, Failure::Undeclared { paths } if paths == &["middle"]), "{failure}");
}
