//! The APIs under test, with definitions written by hand.

use std::sync::LazyLock;

use krmgen_definition::{Definition, Input, Method};
use krmgen_mock::Api;
use prost_reflect::DescriptorPool;
use serde_json::{Value, json};

pub static POOL: LazyLock<DescriptorPool> = LazyLock::new(|| {
    let includes = ["tests/mock/protos", "../../examples/library/protos", "../../protos"];
    let mut compiler = protox::Compiler::new(includes).unwrap();
    compiler.open_files(["zoo.proto", "yard.proto", "example/library/v1/library.proto"]).unwrap();
    compiler.descriptor_pool()
});

pub fn method(name: &str, request: Value) -> Method {
    let full = crate::client::descriptor(name).full_name().to_owned();
    Method { name: full, request: serde_json::from_value(request).unwrap(), items: None }
}

fn list(name: &str, request: Value, items: &str) -> Method {
    Method { items: Some(items.to_owned()), ..method(name, request) }
}

fn definition(message: &str, pattern: &str, rules: Value) -> Definition {
    let identity = json!({"forms": [{"pattern": pattern, "parts": []}], "fields": {"name": "name"}});
    Definition {
        kind: message.rsplit('.').next().unwrap().to_owned(),
        message: message.to_owned(),
        identity: serde_json::from_value(identity).unwrap(),
        rules: serde_json::from_value(rules).unwrap(),
        ..Definition::default()
    }
}

pub fn api(definitions: impl Into<Vec<Definition>>) -> Vec<Api> {
    vec![Api { pool: POOL.clone(), definitions: definitions.into() }]
}

pub fn library() -> Vec<Api> {
    api([shelf(), book()])
}

fn shelf() -> Definition {
    let rules = json!({
        "theme": {"required": true},
        "room": {"immutable": true},
        "state": {"outputOnly": true},
        "create_time": {"outputOnly": true},
    });
    let mut shelf = definition("example.library.v1.Shelf", "shelves/{shelf}", rules);
    let methods = &mut shelf.methods;
    methods.get = method("GetShelf", json!({"name": "name"}));
    methods.list = Some(list("ListShelves", json!({"page_size": "pageSize", "page_token": "pageToken"}), "shelves"));
    methods.create = Some(method("CreateShelf", json!({"shelf_id": "id", "shelf": "body", "request_id": "requestId"})));
    methods.update = Some(method("UpdateShelf", json!({"shelf": "body", "update_mask": "mask"})));
    methods.delete = Some(method("DeleteShelf", json!({"name": "name", "force": {"force": {}}})));
    shelf
}

fn book() -> Definition {
    let rules = json!({
        "display_name": {"required": true},
        "isbn": {"immutable": true},
        "keywords": {"unordered": true},
        "unlock_code": {"unreadable": true},
        "create_time": {"outputOnly": true},
        "update_time": {"outputOnly": true},
    });
    let mut book = definition("example.library.v1.Book", "shelves/{shelf}/books/{book}", rules);
    book.etag = Some("etag".to_owned());
    let methods = &mut book.methods;
    methods.get = method("GetBook", json!({"name": "name"}));
    methods.list = Some(list("ListBooks", json!({"parent": "parent", "page_token": "pageToken"}), "books"));
    methods.create = Some(method("CreateBook", json!({"parent": "parent", "book_id": "id", "book": "body"})));
    methods.update = Some(method("UpdateBook", json!({"book": "body", "update_mask": "mask"})));
    methods.delete = Some(method("DeleteBook", json!({"name": "name"})));
    book
}

/// A regular kind, for a test to make irregular.
pub fn animal(pattern: &str) -> Definition {
    let rules = json!({
        "state": {"outputOnly": true},
        "uid": {"outputOnly": true},
        "friend": {"resourceName": true},
        "tags": {"unordered": true, "immutable": true},
        "zoo.v1.Animal.Diet.food": {"required": true},
        "diet.vet_code": {"unreadable": true, "immutable": true},
    });
    let mut animal = definition("zoo.v1.Animal", pattern, rules);
    animal.etag = Some("etag".to_owned());
    let methods = &mut animal.methods;
    methods.get = method("GetAnimal", json!({"name": "name"}));
    methods.list = Some(list("ListAnimals", json!({"parent": "parent"}), "animals"));
    methods.create = Some(method("CreateAnimal", json!({"parent": "parent", "animal_id": "id", "animal": "body"})));
    methods.update = Some(method("UpdateAnimal", json!({"animal": "body", "update_mask": "mask"})));
    methods.delete = Some(method("DeleteAnimal", json!({"name": "name", "etag": "etag"})));
    animal
}

pub fn rack() -> Definition {
    let mut rack = definition("yard.v2.Rack", "shelves/{shelf}", json!({}));
    rack.endpoint.host = Some("racks.example.com".into());
    rack.endpoint.regional = Some("{location}-racks.example.com".into());
    rack.methods.get = method("GetRack", json!({"name": "name"}));
    rack
}

pub fn write_crane(name: &str) -> Method {
    method(
        name,
        json!({"project": {"variable": "project"}, "zone": {"variable": "zone"}, "crane": "id", "resource": "body"}),
    )
}

pub fn crane() -> Definition {
    let mut crane = definition("yard.v2.Crane", "projects/{project}/zones/{zone}/cranes/{crane}", json!({}));
    crane.identity.fields = [("name".to_owned(), Input::Id)].into();
    crane.endpoint.host = Some("yard.example.com".into());
    let without = |mut method: Method, field: &str| {
        method.request.remove(field);
        method
    };
    crane.methods.get = without(write_crane("GetCrane"), "resource");
    crane.methods.create = Some(without(write_crane("InsertCrane"), "crane"));
    crane.methods.update = Some(write_crane("PatchCrane"));
    let poll = json!({"project": {"variable": "project"}, "zone": {"variable": "zone"}, "task": "operation"});
    let protocol = json!({
        "methods": {
            "yard.v2.Cranes.InsertCrane": {"completion": {"operation": ""}},
            "yard.v2.Cranes.OrderCrane": {"completion": {"operation": "task_id"}},
            "yard.v2.Cranes.WatchTask": {"completion": {"operation": "task"}},
            "yard.v2.Cranes.PatchCrane": {"update": "mergePatch"},
        },
        "operation": {
            "message": "yard.v2.Task", "poll": method("GetTask", poll), "name": "name", "state": "state", "done": ["DONE"],
            "error": {"status": "status", "httpCode": "http_code", "details": "error.errors"}, "target": "target_link",
        },
    });
    crane.protocol = serde_json::from_value(protocol).unwrap();
    crane
}
