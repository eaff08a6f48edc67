//! Documents in, compiled protos out.

use krmgen_definition::{HttpBody, HttpRule};
use krmgen_import::{Document, Error, Imported, Options};
use krmgen_model::protos::annotations::{self, Behavior};
use krmgen_model::protos::compile_text;
use prost_reflect::{DescriptorPool, DynamicMessage, FieldDescriptor, MessageDescriptor};
use serde_json::{Value, json};

fn library() -> Value {
    serde_json::from_str(include_str!("library.json")).unwrap()
}

/// A document whose one method returns a `Thing` with these properties.
fn with_properties(properties: &Value) -> Value {
    let mut document = with_method(&json!({"httpMethod": "GET", "path": "thing", "response": {"$ref": "Thing"}}));
    document["schemas"]["Thing"]["properties"] = properties.clone();
    document
}

fn with_method(method: &Value) -> Value {
    json!({
        "name": "library", "version": "v1", "rootUrl": "https://library.example.com/",
        "schemas": {"Thing": {"type": "object"}}, "resources": {"things": {"methods": {"get": method}}},
    })
}

fn import(document: &Value, options: &Options, previous: Option<&str>) -> Result<Imported, Error> {
    krmgen_import::import(&Document::parse(document.to_string().as_bytes())?, options, previous)
}

fn text(document: &Value) -> String {
    import(document, &Options::default(), None).unwrap().text
}

fn message(text: &str, name: &str) -> MessageDescriptor {
    compile_text(text).unwrap().get_message_by_name(&format!("library.v1.{name}")).unwrap()
}

fn field(message: &MessageDescriptor, json_name: &str) -> FieldDescriptor {
    message.get_field_by_json_name(json_name).unwrap_or_else(|| panic!("there is no {json_name}"))
}

/// A line for each binding of each method.
fn bindings(pool: &DescriptorPool) -> Vec<String> {
    let mut lines = Vec::new();
    for service in pool.services().filter(|service| service.package_name() == "library.v1") {
        for (method, rule) in
            service.methods().flat_map(|it| HttpRule::of(&it).into_iter().map(move |r| (it.clone(), r)))
        {
            let body = match rule.body {
                HttpBody::None => String::new(),
                HttpBody::Rest => " *".to_owned(),
                HttpBody::Field(field) => format!(" {field}"),
            };
            lines.push(format!("{}.{} {} {}{body}", service.name(), method.name(), rule.verb, rule.path));
        }
    }
    lines
}

fn refusals(document: &Value) -> Vec<String> {
    match import(document, &Options::default(), None) {
        Err(Error::Unsupported(refusals)) => refusals.iter().map(ToString::to_string).collect(),
        other => panic!("it was not refused: {other:?}"),
    }
}

#[test]
fn methods_get_standard_names_and_twins_become_bindings() {
    let expected = [
        "BooksService.CreateBook POST /library/v1/{parent=projects/*}/books book",
        "BooksService.CreateBook POST /library/v1/{parent=folders/*}/books book",
        "BooksService.GetBook GET /library/v1/{name=projects/*/books/*}",
        "BooksService.GetBook GET /library/v1/{name=folders/*/books/*}",
        "BooksService.Lend POST /library/v1/{name=projects/*/books/*}:lend *",
        "ShelvesService.DeleteShelf DELETE /library/v1/shelves/{shelf}",
        "ShelvesService.GetShelf GET /library/v1/shelves/{shelf}",
        "ShelvesService.CreateShelf POST /library/v1/shelves shelf",
        "ShelvesService.ListShelves GET /library/v1/shelves",
        "ShelvesService.UpdateShelf PATCH /library/v1/shelves/{shelf} shelf_resource",
        "ShelvesService.ReplaceShelf PUT /library/v1/shelves/{shelf} shelf_resource",
    ];
    assert_eq!(bindings(&compile_text(&text(&library())).unwrap()), expected);
}

#[test]
fn resources_that_differ_in_a_method_stay_apart() {
    let mut document = library();
    document["resources"]["folders"]["resources"]["books"]["methods"]["get"]["response"]["$ref"] = "Shelf".into();
    let lines = bindings(&compile_text(&text(&document)).unwrap());
    let apart: Vec<_> =
        lines.iter().filter(|line| line.contains("folders/")).filter_map(|it| it.split(' ').next()).collect();
    assert_eq!(apart, ["FoldersBooksService.CreateBook", "FoldersBooksService.GetBook"]);
}

#[test]
fn a_pattern_becomes_segments_that_take_all_that_it_does() {
    for (pattern, globs) in [
        (json!("^[^/]+/[^/]+/notes/.*$"), "{name=*/*/notes/**}"),
        (json!("halls/[0-9]{1,20}"), "{name=halls/*}"),
        (json!("^[a-z](?:[-a-z/]{0,9})?$"), "{name=**}"),
        (json!("^halls/[^/]+|rooms/[^/]+$"), "{name=**}"),
        (Value::Null, "{name=**}"),
    ] {
        let parameters = json!({"name": {"type": "string", "location": "path", "pattern": pattern}});
        let document = with_method(&json!({"httpMethod": "GET", "path": "v1/{+name}", "parameters": parameters}));
        assert_eq!(
            bindings(&compile_text(&text(&document)).unwrap()),
            [format!("ThingsService.GetThing GET /v1/{globs}")]
        );
    }
}

#[test]
fn a_request_has_the_parameters_and_the_body() {
    let text = text(&library());
    let list = message(&text, "ListShelvesRequest");
    assert_eq!(field(&list, "maxResults").name(), "page_size");
    let query = json!({"maxResults": 0, "themes": ["sea"], "near": {"hall": "east"}});
    assert_eq!(serde_json::to_value(DynamicMessage::deserialize(list, query.clone()).unwrap()).unwrap(), query);

    let lend = message(&text, "LendRequest");
    assert!(annotations::has_behavior(&field(&lend, "name"), Behavior::Required));
    assert_eq!(field(&lend, "reader").name(), "reader");
    let create = lend.parent_pool().get_service_by_name("library.v1.BooksService").unwrap().methods().next().unwrap();
    assert_eq!(create.output().full_name(), "google.longrunning.Operation");
    assert_eq!(annotations::default_host(create.parent_service()).unwrap(), "library.example.com");
    assert!(annotations::is_rest_only(&create));
    assert_eq!(annotations::resource(&message(&text, "Shelf")).unwrap().patterns, ["shelves/{shelf}"]);
}

#[test]
fn json_comes_back_as_the_service_spells_it() {
    let string = |format: &str| json!({"type": "string", "format": format});
    let free = json!({"type": "object", "additionalProperties": {"type": "any"}});
    let cases = [
        ("big", string("int64"), json!("-9007199254740993")),
        ("huge", string("uint64"), json!("18446744073709551615")),
        ("blob", string("byte"), json!("AAE=")),
        ("time", string("google-datetime"), json!("2030-01-02T03:04:05Z")),
        ("day", string("date"), json!("2030-01-02")),
        ("span", string("google-duration"), json!("3s")),
        ("mask", string("google-fieldmask"), json!("displayName")),
        ("off", json!({"type": "boolean"}), json!(false)),
        ("zero", json!({"type": "integer", "format": "int32"}), json!(0)),
        ("half", json!({"type": "number", "format": "float"}), json!(0.5)),
        ("anything", json!({"type": "any"}), json!(["a"])),
        ("details", json!({"type": "array", "items": free}), json!([{"@type": "x"}])),
        ("sizes", json!({"type": "object", "additionalProperties": string("int64")}), json!({"a": "1"})),
        ("sizesEntry", json!({"type": "object", "properties": {"a": string("")}}), json!({"a": "b"})),
        ("parent", json!({"$ref": "Thing"}), json!({"zero": 1})),
        ("first", json!({"type": "string", "enum": ["first", "done"]}), json!("first")),
        ("second", json!({"type": "string", "enum": ["done", "DONE", "a-b"]}), json!("a-b")),
        ("IPAddress", string(""), json!("a")),
        ("ipAddress", string(""), json!("b")),
        ("ip_address", string(""), json!("c")),
        ("$ref\"", string(""), json!("d")),
        ("2é", string(""), json!("e")),
        ("message", string(""), json!("f")),
    ];
    let properties: Value = cases.iter().map(|(name, schema, _)| (*name, schema.clone())).collect();
    let sent: Value = cases.iter().map(|(name, _, value)| (*name, value.clone())).collect();
    let thing = message(&text(&with_properties(&properties)), "Thing");
    assert_eq!(field(&thing, "big").kind(), prost_reflect::Kind::Int64);
    assert_eq!(field(&thing, "time").kind().as_message().unwrap().name(), "Timestamp");
    assert_eq!(field(&thing, "first").kind().as_enum().unwrap().default_value().name(), "UNSPECIFIED");
    assert_eq!(serde_json::to_value(DynamicMessage::deserialize(thing, sent.clone()).unwrap()).unwrap(), sent);
}

#[test]
fn behaviors_outlast_the_descriptions() {
    assert!(text(&library()).contains("// Holds books.\n// It stands in a hall.\nmessage Shelf {"));
    let bare = import(&library(), &Options { no_descriptions: true, ..Options::default() }, None).unwrap().text;
    assert_eq!(bare.lines().filter(|line| line.contains("//")).count(), 2, "only the header is left: {bare}");

    let having = |name: &str, behavior| {
        let fields = message(&bare, name).fields().collect::<Vec<_>>();
        let having = fields.iter().filter(|field| annotations::has_behavior(field, behavior));
        let mut names: Vec<_> = having.map(|field| field.json_name().to_owned()).collect();
        names.sort();
        names
    };
    assert_eq!(having("Shelf", Behavior::Required), ["name"]);
    assert_eq!(having("Shelf", Behavior::OutputOnly), ["builtAt", "kind", "selfLink"]);
    assert_eq!(having("Shelf", Behavior::Immutable), ["hall"]);
    assert_eq!(having("Book", Behavior::OutputOnly), ["state"]);
}

#[test]
fn only_what_the_chosen_methods_reach_is_imported() {
    let only = |names: &[&str]| {
        let options = Options { only: names.iter().map(ToString::to_string).collect(), ..Options::default() };
        import(&library(), &options, None)
    };
    let pool = compile_text(&only(&["library.shelves.get", "folders.books"]).unwrap().text).unwrap();
    let file = pool.files().find(|file| file.package_name() == "library.v1").unwrap();
    let names: Vec<_> = file.messages().map(|message| message.name().to_owned()).collect();
    assert_eq!(names, ["Book", "CreateBookRequest", "GetBookRequest", "GetShelfRequest", "Shelf"]);
    assert_eq!(only(&["shelfes.get"]).unwrap_err().remedy(), "did you mean `shelves.get`?");
    assert_eq!(only(&["projects"]).unwrap_err().remedy(), "did you mean `projects.books`?");
}

#[test]
fn a_newer_document_renumbers_nothing() {
    let string = json!({"type": "string"});
    let numbers = |properties: Value, previous: Option<&str>, names: &[&str]| {
        let text = import(&with_properties(&properties), &Options::default(), previous).unwrap().text;
        (names.iter().map(|name| field(&message(&text, "Thing"), name).number()).collect::<Vec<_>>(), text)
    };
    // These two names have one hash, and the newer sorts first.
    let (older, newer, shared) = ("note87980", "note64428", 59_603_603);
    let (first, text) = numbers(json!({"title": string, older: string}), None, &["title", older]);
    assert_eq!(first, [182_110_985, shared]);
    assert_eq!(numbers(json!({"author": string, "title": string}), None, &["title"]).0, first[..1]);
    let (both, text) = numbers(json!({older: string, newer: string}), Some(&text), &[older, newer]);
    assert_eq!(both, [shared, shared + 1]);
    assert_eq!(numbers(json!({newer: string}), Some(&text), &[newer]).0, [shared + 1]);
}

#[test]
fn a_field_that_no_proto_can_hold_is_refused_by_name_or_left_out() {
    let strings = json!({"type": "array", "items": {"type": "string"}});
    let mut document = with_properties(&json!({
        "fine": strings,
        "grid": {"type": "array", "items": strings},
        "index": {"type": "object", "properties": {"byWord": {"type": "object", "additionalProperties": strings}}},
        "loop": {"$ref": "Loop"},
        "lost": {"$ref": "Lost"},
        "odd": {"type": "null"},
    }));
    document["schemas"]["Loop"] = json!({"$ref": "Loop"});
    let expected = [
        "`Thing.grid` is an array of arrays",
        "`Thing.index.byWord` is a map of arrays",
        "`Thing.loop` names a schema that names itself",
        "`Thing.lost` names a schema that the document lacks, Lost",
        "`Thing.odd` has the type null",
    ];
    assert_eq!(refusals(&document), expected);

    let imported = import(&document, &Options { skip_unsupported: true, ..Options::default() }, None).unwrap();
    assert_eq!(imported.skipped.len(), expected.len());
    assert!(imported.text.contains("// Left out: `Thing.grid` is an array of arrays."));
    assert_eq!(message(&imported.text, "Thing").fields().count(), 2);
}

#[test]
fn a_method_that_no_rpc_can_be_is_refused_by_name() {
    let in_path = json!({"id": {"type": "string", "location": "path"}});
    for (change, what) in [
        (json!({"supportsMediaUpload": true}), "uploads media"),
        (json!({"supportsMediaDownload": true}), "downloads media"),
        (json!({"response": {"$ref": "HttpBody"}}), "has a raw body, not JSON"),
        (json!({"request": {"type": "array"}}), "has a body that is not a JSON object"),
        (json!({"httpMethod": "HEAD"}), "has the HTTP verb HEAD"),
        (json!({"path": "{id}.json", "parameters": in_path}), "has a path that no HTTP binding can hold, {id}.json"),
        (json!({"path": "things/{id}"}), "has a path that no HTTP binding can hold, things/{id}"),
    ] {
        let mut method = json!({"httpMethod": "POST", "path": "things"});
        method.as_object_mut().unwrap().extend(change.as_object().unwrap().clone());
        let mut document = with_method(&method);
        document["schemas"]["HttpBody"] = json!({"type": "object"});
        assert_eq!(refusals(&document), [format!("`things.get` {what}")]);
    }
}

#[test]
fn a_file_may_have_a_byte_order_mark_or_be_utf_16() {
    let source = format!("\u{feff}{}", library());
    let wide: Vec<_> = source.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [source.as_bytes(), &wide] {
        let document = Document::parse(bytes).unwrap();
        assert_eq!(krmgen_import::import(&document, &Options::default(), None).unwrap().text, text(&library()));
    }
    assert!(matches!(Document::parse(b"{\"name\": \"caf\xe9\"}"), Err(Error::Encoding)));
}
