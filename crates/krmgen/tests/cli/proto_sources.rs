//! Where protos come from: folders, descriptor sets, our own declarations and the pinned package.

use std::collections::BTreeSet;
use std::{env, fs};

use krmgen_model::config::{Config, UserFiles};
use krmgen_model::protos::{BUILT_IN, ProtoSources};
use prost_reflect::{DescriptorPool, DynamicMessage, FileDescriptor};

use crate::project::{LIBRARY_PROTO, MESSAGES, Project, Run, checkout, krmgen};

const DESCRIPTORS: &str = "services/library/src/descriptors.generated.binpb";

#[test]
fn a_descriptor_set_gives_what_its_protos_give() {
    let from_source = Project::library();
    let mut compiler = protox::Compiler::new([from_source.root.join("protos"), checkout().join("protos")]).unwrap();
    compiler.include_imports(true).include_source_info(true).open_file(from_source.root.join(LIBRARY_PROTO)).unwrap();

    let project = Project::empty();
    fs::write(project.root.join("api.binpb"), compiler.encode_file_descriptor_set()).unwrap();
    project.ok(&["init", ".", "--domain", "example.com", "--descriptor-set", "api.binpb"]);
    project.ok(&["add", MESSAGES[0], MESSAGES[1]]);
    let mut differences = project.differences(&from_source, "services/");
    differences.retain(|path| path != DESCRIPTORS);
    assert_eq!(differences, [""; 0]);
    assert_eq!(descriptors(&project), descriptors(&from_source));
}

/// The generated descriptors with their options, as text: one option can be encoded in several ways.
fn descriptors(project: &Project) -> String {
    let bytes = fs::read(project.root.join(DESCRIPTORS)).unwrap();
    let set =
        krmgen_definition::descriptor_pool(&bytes).unwrap().get_message_by_name("google.protobuf.FileDescriptorSet");
    serde_json::to_string(&DynamicMessage::decode(set.unwrap(), bytes.as_slice()).unwrap()).unwrap()
}

#[test]
fn files_saved_on_windows_give_the_same() {
    let (project, pristine) = (Project::library(), Project::library());
    for path in [LIBRARY_PROTO, "krmgen.yaml"] {
        project.write(path, &format!("\u{feff}{}", project.read(path).replace('\n', "\r\n")));
    }
    project.ok(&["generate"]);
    assert_eq!(project.differences(&pristine, "services/"), [""; 0]);
}

/// A line for all that bears on the wire, on JSON and on routing.
fn declarations(file: &FileDescriptor) -> BTreeSet<String> {
    let pool = file.parent_pool();
    let mut lines = BTreeSet::new();
    for field in pool.all_messages().filter(|m| m.parent_file() == *file).flat_map(|m| m.fields().collect::<Vec<_>>()) {
        let (proto, oneof) = (field.field_descriptor_proto(), field.containing_oneof().map(|o| o.name().to_owned()));
        let shape = (proto.number, field.cardinality(), proto.r#type, &proto.type_name, field.json_name(), oneof);
        lines.insert(format!("{} {shape:?}", field.full_name()));
    }
    for extension in file.extensions() {
        let proto = extension.field_descriptor_proto();
        let shape = (proto.number, proto.label, proto.r#type, &proto.type_name, &proto.extendee, extension.is_packed());
        lines.insert(format!("{} {shape:?}", extension.full_name()));
    }
    for enumeration in pool.all_enums().filter(|enumeration| enumeration.parent_file() == *file) {
        lines.extend(enumeration.values().map(|value| format!("{} {}", value.full_name(), value.number())));
    }
    for method in file.services().flat_map(|service| service.methods().collect::<Vec<_>>()) {
        let (input, output) = (method.input(), method.output());
        let http = method.options().get_extension(&pool.get_extension_by_name("google.api.http").unwrap()).to_string();
        lines.insert(format!("{} {} {} {http}", method.full_name(), input.full_name(), output.full_name()));
    }
    lines
}

fn pinned() -> DescriptorPool {
    let project = Project::empty();
    project.write("krmgen.yaml", "domain: example.com\nprotos: {googleapis: true}\n");
    let config = Config::parse(&UserFiles::read(&project.root).unwrap()).unwrap();
    let sources = ProtoSources::locate(&config).unwrap();
    sources.compile(["google.api", "google.longrunning", "google.rpc", "google.type"]).unwrap().pool
}

#[test]
fn our_declarations_agree_with_the_pinned_protos() {
    let mut compiler = protox::Compiler::new([checkout().join("protos")]).unwrap();
    compiler.open_files(BUILT_IN.iter().map(|(name, _)| name)).unwrap();
    let (ours, pinned) = (compiler.descriptor_pool(), pinned());
    for (name, _) in BUILT_IN {
        let [ours, pinned] = [&ours, &pinned].map(|pool| declarations(&pool.get_file_by_name(name).unwrap()));
        assert!(!ours.is_empty(), "{name}");
        assert_eq!(ours.difference(&pinned).collect::<Vec<_>>(), [""; 0], "{name} should say some of {pinned:#?}");
    }
    // Only a pool made of the pinned files has this, so ours were not compared with themselves.
    assert!(pinned.get_message_by_name("google.api.Documentation").is_some());
}

#[test]
fn a_package_with_the_wrong_hash_is_refused_and_not_cached() {
    let (project, cache) = (Project::empty(), tempfile::tempdir().unwrap());
    let stand_in = checkout().join("crates/krmgen/tests/cli/stand-in");
    let path = env::join_paths([stand_in].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap()))).unwrap();
    let mut init = krmgen(&project.root, &["init", "new", "--domain", "example.com", "--googleapis"]);
    let refusal = Run::of(init.env("PATH", path).env("KRMGEN_CACHE_DIR", cache.path())).exits(2).stderr;
    assert!(refusal.contains("does not have the pinned hash"), "{refusal}");
    assert!(!project.has("new"));
    assert_eq!(fs::read_dir(cache.path()).unwrap().count(), 0);
}
