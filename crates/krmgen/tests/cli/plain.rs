//! Plain CRUD APIs for which a guess could make duplicates: each is refused, and says what would settle it.

use serde_json::Value;

use crate::project::Project;

const CART: &str = "yard.v1.Cart";
const CONFIG: &str = "services/yard/src/cart/resource.yaml";
const GET_AND_DELETE: &str = "rpc GetCart(Id) returns (Cart); rpc DeleteCart(Id) returns (Done);";

fn project(methods: &str, messages: &str) -> Project {
    let project = Project::empty();
    let proto = format!(
        "syntax = 'proto3'; package yard.v1; service Yard {{ {methods} }} {messages}
         message Cart {{ string id = 1; string name = 2; }} message Id {{ string id = 1; }} message Done {{}}"
    );
    project.write("protos/yard.proto", &proto);
    project.ok(&["init", ".", "--domain", "example.com", "--proto-path", "protos"]);
    project
}

#[track_caller]
fn assert_says(text: &str, phrases: &[&str]) {
    assert!(phrases.iter().all(|phrase| text.contains(phrase)), "no {phrases:?} in:\n{text}");
}

fn definition(project: &Project) -> Value {
    serde_json::from_str(&project.read("services/yard/src/cart/definition.generated.json")).unwrap()
}

/// No command takes it, even with a `resource.yaml` written by hand.
fn assert_refused(project: &Project, cause: &str, remedy: &str) {
    assert_says(&project.ok(&["list"]).stdout, &[&format!("no: {cause}")]);
    assert_says(&project.run_untouched(&["add", CART]).exits(2).stderr, &[cause, remedy]);
    project.write(CONFIG, &format!("kind: YardCart\nmessage: {CART}\n"));
    assert_says(&project.run_untouched(&["generate"]).exits(2).stderr, &[cause, remedy]);
}

/// `add` writes the question, and nothing is generated while it is open.
fn assert_asks(project: &Project, cause: &str, question: &str, setting: &str) {
    assert_says(&project.ok(&["list"]).stdout, &["once you answer", cause]);
    let added = project.run(&["add", CART]);
    assert_says(&(added.stdout + &added.stderr), &[CONFIG]);
    assert_says(&project.read(CONFIG), &["OPEN QUESTION", question]);
    assert_says(&project.run_untouched(&["generate"]).exits(2).stderr, &[cause, setting]);
    assert!(!project.has("services/yard/src/cart/definition.generated.json"));
}

#[test]
fn an_api_of_batches_is_refused() {
    let methods = "rpc GetCarts(Ids) returns (Carts); rpc CreateCarts(Carts) returns (Carts);";
    let messages = "message Ids { repeated string ids = 1; } message Carts { repeated Cart carts = 1; }";
    assert_refused(&project(methods, messages), "its methods work on batches", "add methods for one resource");
}

#[test]
fn a_list_that_pages_by_offset_does_not_stand_in_for_get() {
    let methods =
        "rpc ListCarts(Page) returns (Carts); rpc CreateCart(New) returns (Cart); rpc DeleteCart(Id) returns (Done);";
    let messages = "message Page { int32 offset = 1; int32 limit = 2; } message Carts { repeated Cart carts = 1; }
                    message New { string name = 1; }";
    let cause = "it has no Get, and its List goes in pages that no token follows";
    assert_refused(&project(methods, messages), cause, "add a Get");
}

#[test]
fn a_string_id_in_the_body_waits_for_config_to_say_who_picks_it() {
    let methods = format!("{GET_AND_DELETE} rpc CreateCart(New) returns (Cart);");
    let open = project(&methods, "message New { Cart cart = 1; }");
    assert_asks(&open, "who picks its id", "who picks the id?", "`identity.id`");
    for who in ["client", "server"] {
        let project = open.copy();
        project.replace(CONFIG, &format!("# identity: {{id: {who}}}"), &format!("identity: {{id: {who}}}"));
        project.ok(&["generate"]);
        let identity = serde_json::from_value(definition(&project)["identity"].take());
        let identity: krmgen_definition::Identity = identity.unwrap();
        assert_eq!(identity.id == krmgen_definition::IdSource::Server, who == "server");
    }
}

#[test]
fn an_id_that_never_comes_back_waits_for_config_to_say_how_to_find_it() {
    let methods = format!("{GET_AND_DELETE} rpc CreateCart(New) returns (Made); rpc ListCarts(Done) returns (Carts);");
    let messages = "message New { string name = 1; } message Made { string plate = 1; } message Carts { repeated Cart carts = 1; }";
    let open = project(&methods, messages);
    assert_asks(
        &open,
        "where that comes back",
        "where does the id of a new resource come back?",
        "`identity.idInReply`",
    );

    let project = open.copy();
    project.append(CONFIG, "identity: {idInReply: plate}\n");
    project.ok(&["generate"]);
    assert_eq!(definition(&project)["protocol"]["methods"]["yard.v1.Yard.CreateCart"]["id"], "plate");

    open.append(CONFIG, "identity: {uniqueKey: [name]}\n");
    open.ok(&["generate"]);
    assert_eq!(definition(&open)["identity"]["uniqueKey"], serde_json::json!(["name"]));
}
