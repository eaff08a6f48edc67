//! Protos as they lie: their imports, and the broken files among them.

use std::fs;

use prost::Message;
use prost_types::{FileDescriptorProto, FileDescriptorSet};

use crate::project::Project;

pub const KILN: &str = "pottery.v1.Kiln";
pub const KILN_PROTO: &str = "protos/pottery/v1/kiln.proto";

/// An API of one resource, with more imports and fields.
pub fn kiln(imports: &[&str], fields: &str) -> String {
    let imports: Vec<_> = imports.iter().map(|name| format!("import \"{name}.proto\";\n")).collect();
    format!(
        r#"syntax = "proto3";
package pottery.v1;
{}import "google/api/resource.proto";
import "google/protobuf/empty.proto";
service Kilns {{
  rpc GetKiln(GetKilnRequest) returns (Kiln);
  rpc CreateKiln(CreateKilnRequest) returns (Kiln);
  rpc UpdateKiln(UpdateKilnRequest) returns (Kiln);
  rpc DeleteKiln(GetKilnRequest) returns (google.protobuf.Empty);
}}
message Kiln {{
  option (google.api.resource) = {{type: "pottery.example.com/Kiln" pattern: "kilns/{{kiln}}"}};
  string name = 1;
  {fields}
}}
message GetKilnRequest {{ string name = 1; }}
message CreateKilnRequest {{ string kiln_id = 1; Kiln kiln = 2; }}
message UpdateKilnRequest {{ Kiln kiln = 1; }}
"#,
        imports.concat()
    )
}

pub const INIT: [&str; 6] = ["init", ".", "--domain", "example.com", "--proto-path", "protos"];

pub fn with_proto(text: &str) -> Project {
    let project = Project::empty();
    project.write(KILN_PROTO, text);
    project
}

/// The messages that `list` shows, and its warnings.
pub fn listed(project: &Project) -> (Vec<String>, String) {
    let run = project.ok(&["list"]);
    (run.stdout.lines().skip(1).map(|line| line.split(' ').next().unwrap().to_owned()).collect(), run.stderr)
}

#[test]
fn common_imports_need_no_download() {
    let imports = [
        "github.com/gogo/protobuf/gogoproto/gogo",
        "gnostic/openapi/v3/annotations",
        "google/api/field_behavior",
        "google/api/httpbody",
        "google/api/visibility",
        "google/rpc/code",
        "google/rpc/error_details",
        "google/type/money",
        "protoc-gen-openapiv2/options/annotations",
    ];
    let fields = r#"option (gnostic.openapi.v3.schema) = {title: "Kiln"};
        google.type.Money price = 2 [(gogoproto.nullable) = false, (google.api.field_behavior) = REQUIRED];
        google.rpc.Code code = 3 [
          (grpc.gateway.protoc_gen_openapiv2.options.openapiv2_field).example = "1",
          (google.api.field_visibility).restriction = "INTERNAL"
        ];"#;
    let options = "option (grpc.gateway.protoc_gen_openapiv2.options.openapiv2_swagger) = {info: {title: \"Kilns\"}};";
    let project = with_proto(&(kiln(&imports, fields) + options));
    project.ok(&INIT);
    assert_eq!(listed(&project), (vec![KILN.to_owned()], String::new()));
    project.ok(&["add", KILN]);
    let crd = project.crd("PotteryKiln");
    let spec = &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"];
    assert_eq!(spec["required"], serde_json::json!(["price"]));
    assert_eq!(spec["properties"]["price"]["properties"]["currencyCode"]["type"], "string");
}

#[test]
fn beside_other_protos_those_of_google_are_imports() {
    let project = with_proto(&kiln(&["google/iam/v1/policy"], "google.iam.v1.Binding keeper = 2;"));
    project.ok(&[&INIT[..], &["--googleapis"]].concat());
    assert_eq!(listed(&project).0, [KILN]);
    assert!(project.ok(&["list", "google.pubsub.v1"]).stdout.contains("google.pubsub.v1.Topic"));
}

#[test]
fn a_broken_file_stops_only_what_needs_it() {
    let project = with_proto(&kiln(&[], ""));
    project.write("protos/pottery/v1/draft.proto", "syntax = \"proto3\";\npackage pottery.v1;\nmessage Wheel {\n");
    project.write("protos/new.proto", "edition = \"2023\";\npackage future;\n");
    std::os::unix::fs::symlink("nowhere", project.root.join("protos/gone.proto")).unwrap();
    std::os::unix::fs::symlink("..", project.root.join("protos/pottery/loop")).unwrap();
    for arguments in [&INIT[..], &["list"], &["add", KILN], &["generate"]] {
        let warnings = project.ok(arguments).stderr;
        assert_eq!(warnings.matches("warning: ").count(), 3, "{warnings}");
    }
    let refusal = project.run(&["add", "pottery.v1.Wheel"]).exits(2).stderr;
    assert!(refusal.contains("draft.proto") && refusal.matches("error: ").count() == 1, "{refusal}");

    let excluded = "  exclude: [protos/new.proto, protos/gone.proto, ./protos/pottery/v1/draft.proto]\n";
    project.append("krmgen.yaml", excluded);
    assert_eq!(listed(&project), (vec![KILN.to_owned()], String::new()));

    // The kind must not lose a method in silence.
    let more = "syntax = \"proto3\";\npackage pottery.v1;\nservice More { rpc ListKilns(Absent) returns (Absent); }\n";
    project.write("protos/pottery/v1/more.proto", more);
    assert!(project.run(&["generate"]).exits(2).stderr.contains("more.proto:3"));
}

#[test]
fn an_import_that_many_files_lack_is_one_error() {
    let project = with_proto(&kiln(&["clay/v1/clay"], ""));
    for name in ["a", "b"] {
        let text = kiln(&["clay/v1/clay"], "").replace("package pottery", &format!("package {name}"));
        project.write(&format!("protos/{name}.proto"), &text);
    }
    project.write("protos/vendor/clay/v1/clay.proto", "syntax = \"proto3\";\npackage clay.v1;\n");
    let refusal = project.run_untouched(&INIT).exits(2).stderr;
    assert_eq!(refusal.matches("error: ").count(), 1, "{refusal}");
    assert!(refusal.contains("2 more files") && refusal.contains("it lies in `protos/vendor`"), "{refusal}");

    project.ok(&[&INIT[..], &["--import-path", "protos/vendor", "--exclude", "protos/vendor"]].concat());
    assert_eq!(listed(&project).0, ["a.v1.Kiln", "b.v1.Kiln", KILN]);
}

#[test]
fn editions_are_refused_by_name() {
    let project = with_proto(&kiln(&[], "").replace("syntax = \"proto3\"", "// Kilns.\nedition = \"2023\""));
    let refusal = project.run_untouched(&INIT).exits(2).stderr;
    assert!(refusal.contains("kiln.proto:2") && refusal.contains("protobuf editions"), "{refusal}");

    for (syntax, cause) in [("editions", "protobuf editions"), ("proto4", "unknown syntax `proto4`")] {
        let file =
            FileDescriptorProto { name: Some("a.proto".into()), syntax: Some(syntax.into()), ..Default::default() };
        fs::write(project.root.join("api.binpb"), FileDescriptorSet { file: vec![file] }.encode_to_vec()).unwrap();
        let init = ["init", ".", "--domain", "example.com", "--descriptor-set", "api.binpb"];
        let refusal = project.run_untouched(&init).exits(2).stderr;
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn a_file_of_a_descriptor_set_is_excluded_by_its_import_name() {
    let project = with_proto(&kiln(&[], ""));
    let file =
        FileDescriptorProto { name: Some("new/a.proto".into()), syntax: Some("editions".into()), ..Default::default() };
    fs::write(project.root.join("api.binpb"), FileDescriptorSet { file: vec![file] }.encode_to_vec()).unwrap();
    assert!(project.ok(&[&INIT[..], &["--descriptor-set", "api.binpb"]].concat()).stderr.contains("editions"));
    project.append("krmgen.yaml", "  exclude: [new]\n");
    assert_eq!(listed(&project), (vec![KILN.to_owned()], String::new()));
    project.replace("krmgen.yaml", "[new]", "[old]");
    assert!(project.run(&["list"]).exits(2).stderr.contains("`old` cannot be excluded"));
}

#[test]
fn a_map_entry_with_no_value_is_refused() {
    let fields = "message TagsEntry { option map_entry = true; string key = 1; } repeated TagsEntry tags = 2;";
    let refusal = with_proto(&kiln(&[], fields)).run_untouched(&INIT).exits(2).stderr;
    assert!(refusal.contains("lacks a key or a value"), "{refusal}");
}

#[test]
fn a_proto_is_read_in_any_marked_encoding_and_never_garbled() {
    let text = kiln(&[], "// In °C.\n  int32 heat = 2;");
    let project = with_proto(&text);
    project.ok(&INIT);
    project.ok(&["add", KILN]);
    let wide: Vec<_> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let licensed = [b"// \xa9 The potters\n", text.as_bytes()].concat();
    for bytes in [wide, text.replace('\n', "\r").into_bytes(), licensed] {
        fs::write(project.root.join(KILN_PROTO), bytes).unwrap();
        project.ok(&["generate", "--check"]);
    }
    fs::write(project.root.join(KILN_PROTO), text.chars().map(|c| u8::try_from(c).unwrap()).collect::<Vec<_>>())
        .unwrap();
    let refusal = project.run_untouched(&["generate"]).exits(2).stderr;
    assert!(refusal.contains("kiln.proto:14") && refusal.contains("not UTF-8"), "{refusal}");
}
