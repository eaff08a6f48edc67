use krmgen_definition::Input;

use crate::config::IdPicker;
use crate::protos::{Comments, compile_text};
use crate::resource::requests::Purpose;
use crate::resource::{Resource, Unmanageable};

/// `Cart` in an API with these methods. `Id`, `Done` and `Cart` are declared, unless `messages` has its own `Cart`.
fn cart(methods: &str, messages: &str) -> Resource {
    let usual = "message Cart { string id = 1; string name = 2; int32 wheels = 3; }";
    let text = format!(
        "syntax = 'proto3'; package yard.v1; import 'google/protobuf/field_mask.proto';
         service Yard {{ {methods} }} message Id {{ string cart_id = 1; }} message Done {{}} {messages} {}",
        if messages.contains("message Cart ") { "" } else { usual }
    );
    Resource::of(&compile_text(&text).unwrap().get_message_by_name("yard.v1.Cart").unwrap())
}

const GET_AND_DELETE: &str = "rpc GetCart(Id) returns (Cart); rpc DeleteCart(Id) returns (Done);";

/// With the usual Get and Delete, and a Create that takes `New`.
fn created(reply: &str, messages: &str) -> Resource {
    cart(&format!("{GET_AND_DELETE} rpc CreateCart(New) returns ({reply});"), messages)
}

/// With an Update that takes `Change`, too.
fn updated(messages: &str) -> Resource {
    let writes = "rpc CreateCart(New) returns (Cart); rpc UpdateCart(Change) returns (Cart);";
    cart(&format!("{GET_AND_DELETE} {writes}"), messages)
}

fn picker(resource: &Resource) -> Option<IdPicker> {
    resource.plain.as_ref().unwrap().picker(resource, &Comments::default()).map(|picker| picker.who)
}

fn check(resource: &Resource) -> Result<(), Unmanageable> {
    resource.check(&Comments::default())
}

#[track_caller]
fn assert_inputs(resource: &Resource, purpose: Purpose, expected: &[(&str, Input)]) {
    let method = if purpose == Purpose::Create { &resource.create } else { &resource.update };
    let inputs = resource.plain.as_ref().unwrap().inputs(resource, method.as_ref().unwrap(), purpose);
    assert_eq!(inputs, expected.iter().map(|(path, input)| ((*path).to_owned(), input.clone())).collect());
}

fn field(path: &str) -> Input {
    Input::Field(path.into())
}

#[test]
fn other_verbs_do_the_same_jobs() {
    for names in [
        ["DescribeCart", "RegisterCart", "PatchCart", "RemoveCart"],
        ["FetchCart", "InsertCart", "ModifyCart", "DestroyCart"],
        ["Get", "Create", "Update", "Delete"],
    ] {
        let resource = cart(&names.map(|name| format!("rpc {name}(Id) returns (Cart);")).concat(), "");
        let found = [&resource.get, &resource.create, &resource.update, &resource.delete];
        assert_eq!(found.map(|method| method.as_ref().unwrap().name()), names);
    }
}

#[test]
fn a_set_creates_only_what_can_be_deleted() {
    let set = "rpc SetCart(Cart) returns (Done);";
    let resource = cart(&format!("{GET_AND_DELETE} {set}"), "");
    assert!(resource.create.is_some() && resource.create == resource.update);
    let resource = cart(&format!("rpc GetCart(Id) returns (Cart); {set}"), "");
    assert!(resource.create.is_none() && resource.update.is_some());
}

#[test]
fn who_picks_the_id_follows_from_what_create_takes() {
    let body = "message New { Cart cart = 1; }";
    for (messages, expected) in [
        ("message New { string cart_id = 1; string name = 2; }".to_owned(), Some(IdPicker::Client)),
        ("message New { string name = 1; }".to_owned(), Some(IdPicker::Server)),
        (format!("{body} message Cart {{ uint64 id = 1; }}"), Some(IdPicker::Server)),
        (format!("{body} message Cart {{\n// Set by the server.\nstring id = 1; }}"), Some(IdPicker::Server)),
        (format!("{body} message Cart {{\n// Chosen by the caller.\nstring id = 1; }}"), Some(IdPicker::Client)),
        (body.to_owned(), None),
    ] {
        let resource = created("Cart", &messages);
        assert_eq!(picker(&resource), expected, "{messages}");
        assert_eq!(check(&resource), expected.map(drop).ok_or(Unmanageable::OpenPicker), "{messages}");
    }
}

#[test]
fn the_id_of_the_service_must_come_back() {
    let new = "message New { string name = 1; }";
    assert_eq!(check(&created("Done", new)), Err(Unmanageable::OpenReply));
    for (reply, path) in [("Id", "cart_id"), ("Made", "receipt.cart_id")] {
        let resource = created(reply, &format!("{new} message Made {{ Id receipt = 1; }}"));
        assert_eq!(check(&resource), Ok(()));
        assert_eq!(resource.plain.unwrap().id_in_reply.as_deref(), Some(path));
    }
}

#[test]
fn flattened_requests_take_the_fields_of_the_same_name() {
    let resource = updated(
        "message New { string name = 1; int32 wheels = 2; string request_id = 3; }
         message Change { string cart_id = 1; google.protobuf.FieldMask update_mask = 2; string name = 3; }",
    );
    let create = [("name", field("name")), ("wheels", field("wheels")), ("request_id", Input::RequestId)];
    assert_inputs(&resource, Purpose::Create, &create);
    let update = [("cart_id", Input::Id), ("update_mask", Input::Mask), ("name", field("name"))];
    assert_inputs(&resource, Purpose::Update, &update);
}

#[test]
fn a_wrapper_is_looked_into_and_what_the_resource_lacks_is_added() {
    let resource = created(
        "Cart",
        "message Cart { string id = 1; string name = 2; Load load = 3; }
         message Load { int32 kilos = 1; } message LoadSpec { int32 kilos = 1; string source = 2; }
         message CartSpec { string name = 1; LoadSpec load_spec = 2; }
         message New { CartSpec cart_spec = 1; string password = 2; }",
    );
    let create = [
        ("cart_spec.name", field("name")),
        ("cart_spec.load_spec", field("load_spec")),
        ("password", field("password")),
    ];
    assert_inputs(&resource, Purpose::Create, &create);
    let added = resource.plain.unwrap().added;
    let added: Vec<_> = added.iter().map(|added| (added.name.as_str(), added.read_from.as_deref())).collect();
    assert_eq!(added, [("password", None), ("load_spec", Some("load"))]);
}

#[test]
fn a_version_is_a_token_only_if_create_does_not_take_it() {
    let rest = "message Cart { string id = 1; int64 version = 2; }
                message Change { string cart_id = 1; int64 version = 2; }";
    for (new, input) in [("", Input::Etag), ("int64 version = 1;", field("version"))] {
        let resource = updated(&format!("{rest} message New {{ {new} }}"));
        assert_inputs(&resource, Purpose::Update, &[("cart_id", Input::Id), ("version", input)]);
    }
}

#[test]
fn a_field_that_get_create_and_delete_all_take_is_a_parent() {
    let methods = "rpc GetCart(At) returns (Cart); rpc DeleteCart(At) returns (Done); rpc AddCart(New) returns (Cart);";
    for (new, pattern) in [("string shed_id = 1;", "sheds/{shed}/carts/{cart}"), ("", "carts/{cart}")] {
        let messages = format!("message At {{ string shed_id = 1; string cart_id = 2; }} message New {{ {new} }}");
        assert_eq!(cart(methods, &messages).patterns[0].to_string(), pattern);
    }
}

#[test]
fn a_list_stands_in_for_get_only_if_it_can_be_read_to_its_end() {
    let methods =
        "rpc ListCarts(Ask) returns (Carts); rpc CreateCart(Id) returns (Cart); rpc DeleteCart(Id) returns (Done);";
    for (ask, reply, expected) in [
        ("", "", Ok(())),
        ("string cursor = 1;", "string next_cursor = 2;", Ok(())),
        ("string page_token = 1;", "", Err(Unmanageable::UnknownPaging)),
        ("int32 offset = 1;", "", Err(Unmanageable::UnknownPaging)),
    ] {
        let messages = format!("message Ask {{ {ask} }} message Carts {{ repeated Cart carts = 1; {reply} }}");
        assert_eq!(check(&cart(methods, &messages)), expected, "{ask}");
    }
}

#[test]
fn a_write_that_cannot_say_which_resource_it_means_is_refused() {
    let resource = updated("message New { string name = 1; } message Change { string name = 1; }");
    assert_eq!(check(&resource), Err(Unmanageable::LostKey));
}
