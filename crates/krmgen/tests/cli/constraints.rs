//! The rules of `buf.validate`, as a real API server holds objects against them.

use krmgen_testkit::Cluster;
use serde_json::{Value, json};

use crate::loading::{INIT, KILN, KILN_PROTO, kiln, with_proto};
use crate::project::{Project, checkout};

const FOLDER: &str = "services/pottery/src/kiln";

const FIELDS: &str = r#"
  option (buf.validate.message).cel = {id: "warm", expression: "this.heat > this.shelves"};
  enum Fuel { FUEL_UNSPECIFIED = 0; GAS = 1; WOOD = 2; COAL = 3; }
  message Vent { string code = 1 [RULE.string = {prefix: "v-", suffix: ".x", min_len: 9, not_contains: "!"}]; }
  int32 heat = 2 [RULE.int32 = {gte: 600, lt: 1400, not_in: [600, 666]}];
  string maker = 3 [RULE.required = true, RULE.string = {pattern: "^[A-Z]+$", min_len: 3, max_len: 5}];
  Fuel fuel = 4 [RULE.enum = {defined_only: true, not_in: [0, 1]}];
  string size = 5 [RULE.string = {in: ["small", "large"]}];
  repeated string cones = 6 [RULE.repeated = {min_items: 3, max_items: 4, unique: true, items: {string: {pattern: "^[0-9]{2}$"}}}];
  map<string, int64> stock = 7 [RULE.map = {min_pairs: 2, values: {int64: {gt: 10}}}];
  repeated Vent vents = 8 [RULE.repeated.min_items = 1];
  optional float draft = 9 [RULE.float = {gt: 0, lte: 0.1}];
  string host = 10 [RULE.string.hostname = true, RULE.ignore = IGNORE_IF_ZERO_VALUE];
  uint64 serial = 11 [RULE.required = true, RULE.uint64.lte = 99];
  int32 shelves = 12 [RULE.cel = {id: "even", expression: "this % 2 == 0"}];
  oneof door { option (buf.validate.oneof).required = true; string front = 13; string top = 14; }
  string password = 15 [RULE.string.max_len = 64];
  string contact = 16 [(validate.rules).string.email = true];
"#;

fn project() -> Project {
    let request = "string kiln_id = 1 [RULE.string.max_len = 40]; int32 spares = 3 [RULE.int32.gte = 5];";
    let text = kiln(&["buf/validate/validate", "validate/validate"], FIELDS).replace("string kiln_id = 1;", request);
    let project = with_proto(&text.replace("RULE", "(buf.validate.field)"));
    project.ok(&INIT);
    project
}

#[tokio::test]
async fn the_api_server_takes_the_first_fixtures_and_refuses_what_breaks_a_rule() {
    let project = project();
    project.ok(&["add", KILN]);
    let cluster = Cluster::start().await.unwrap();
    cluster.install_crds(&[project.crd("PotteryKiln")]).await.unwrap();
    let fixtures =
        project.snapshot().into_keys().filter(|path| path.ends_with("create.yaml") || path.ends_with("update.yaml"));
    let fixtures: Vec<_> = fixtures.collect();
    assert!(fixtures.len() >= 3, "{fixtures:?}");
    for (index, path) in fixtures.iter().enumerate() {
        let mut manifest = krmgen_yaml::parse(&project.read(path)).unwrap().remove(0).value;
        manifest["metadata"] = json!({"name": format!("kiln-{index}")});
        cluster.apply_value(&manifest).await.unwrap_or_else(|error| panic!("{path}: {error}"));
    }

    let sound = json!({
        "heat": 1399, "maker": "ACME", "fuel": "WOOD", "size": "large", "cones": ["04", "06", "10"], "serial": 99,
        "stock": {"a": 11, "b": 12}, "vents": [{"code": "v-north.x"}], "draft": 0.1, "host": "kiln-eu-1", "top": "lid",
        "contact": "potter@example.com", "spares": 5,
    });
    let manifest = |spec: &Value| json!({"apiVersion": "pottery.example.com/v1alpha1", "kind": "PotteryKiln", "metadata": {"name": "one"}, "spec": spec});
    let broken = json!({
        "heat": [null, 599, 666, 1400], "maker": [null, "AB", "ABCDEF", "acme"], "fuel": [null, "GAS", "PEAT"],
        "size": ["huge"], "cones": [["04", "06"], ["04", "04", "06"], ["4", "06", "10"]], "serial": [0, 100],
        "stock": [{"a": 11}, {"a": 11, "b": 10}], "draft": [0, 0.11], "host": ["-kiln"], "top": [null],
        "vents": [[], [{}], [{"code": "w-north.x"}], [{"code": "v-north_x"}], [{"code": "v-nort!.x"}]],
        "contact": [null, "potter"], "spares": [null, 4],
    });
    for (field, values) in broken.as_object().unwrap() {
        for value in values.as_array().unwrap() {
            let mut spec = sound.clone();
            spec[field] = value.clone();
            spec.as_object_mut().unwrap().retain(|_, value| !value.is_null());
            let refusal = cluster.apply_value(&manifest(&spec)).await.err();
            let refusal = format!("{:?}", refusal.unwrap_or_else(|| panic!("{field}: {value} was taken")));
            assert!(refusal.contains(if field == "top" { "spec.front" } else { field }), "{field}: {value}: {refusal}");
        }
    }
    cluster.apply_value(&manifest(&sound)).await.unwrap();
}

#[test]
fn a_rule_that_the_crd_lacks_is_reported_until_the_config_settles_it() {
    let project = project();
    let unchecked = |arguments: &[&str]| -> Vec<String> {
        let warnings = project.ok(arguments).stderr;
        warnings
            .lines()
            .filter_map(|line| Some(line.split_once("does not check ")?.1.replace("pottery.v1.", "")))
            .collect()
    };
    let of_id = "`string.max_len` of CreateKilnRequest.kiln_id";
    assert_eq!(
        unchecked(&["add", KILN]),
        [of_id, "`cel` of Kiln", "`string.max_len` of Kiln.password", "`cel` of Kiln.shelves"]
    );

    project.append(
        &format!("{FOLDER}/resource.yaml"),
        "messages: {Kiln: {rules: [rule: self.heat > 0]}}
fields:
  password: {validate: {}}
  shelves: {validate: {multipleOf: 2}}
  heat: {required: false, validate: {maximum: 2000}}
",
    );
    assert_eq!(unchecked(&["generate", "--accept-breaking"]), [of_id]);
    let spec = |crd: Value| crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"].clone();
    let settled = spec(project.crd("PotteryKiln"));
    let heat = &settled["properties"]["heat"];
    assert_eq!(
        [&heat["minimum"], &heat["maximum"], &heat["exclusiveMaximum"]],
        [&json!(600), &json!(2000), &Value::Null]
    );
    assert!(!settled["required"].as_array().unwrap().contains(&json!("heat")));

    project.append(&format!("{FOLDER}/resource.yaml"), "crd: {inferValidation: false}\n");
    assert_eq!(unchecked(&["generate"]), [""; 0]);
    let lax = spec(project.crd("PotteryKiln"));
    assert_eq!([&lax["required"], &lax["allOf"], &lax["properties"]["maker"]["pattern"]], [&Value::Null; 3]);
}

#[test]
fn a_descriptor_set_gives_the_same_checks() {
    let from_source = project();
    from_source.ok(&["add", KILN]);
    let mut compiler = protox::Compiler::new([from_source.root.join("protos"), checkout().join("protos")]).unwrap();
    compiler.include_imports(true).include_source_info(true).open_file(from_source.root.join(KILN_PROTO)).unwrap();
    let project = Project::empty();
    std::fs::write(project.root.join("api.binpb"), compiler.encode_file_descriptor_set()).unwrap();
    project.ok(&["init", ".", "--domain", "example.com", "--descriptor-set", "api.binpb"]);
    project.ok(&["add", KILN]);
    assert_eq!(project.crd("PotteryKiln"), from_source.crd("PotteryKiln"));
}
