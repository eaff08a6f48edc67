//! The standard methods of a regular kind.

use krmgen_mock::{Error, Options, Switches};
use prost::Message;
use prost_reflect::DynamicMessage;
use serde_json::{Value, json};
use tonic::Code;

use crate::apis::library;
use crate::client::{DUNE, ROUTING, descriptor, start, start_library};

fn update(mask: &str, mut book: Value) -> Value {
    book["name"] = DUNE.into();
    json!({"book": book, "updateMask": mask})
}

#[tokio::test]
async fn a_create_fills_defaults_sets_outputs_and_hides_inputs() {
    let (mock, client) = start_library().await;
    let book =
        json!({"displayName": "Dune", "unlockCode": "spice", "lending": {}, "createTime": "1965-08-01T00:00:00Z"});
    let created = client.ok("CreateBook", json!({"parent": "shelves/sf", "bookId": "dune", "book": book})).await;
    let expected = json!({
        "name": DUNE, "displayName": "Dune", "author": "default", "format": "HARDCOVER", "lending": {"renewals": 1},
        "createTime": "2025-01-01T00:00:01Z", "updateTime": "2025-01-01T00:00:01Z", "etag": created["etag"].as_str().unwrap(),
    });
    assert_eq!(created, expected);
    assert_eq!(client.ok("GetBook", json!({"name": DUNE})).await, expected);
    assert_eq!(mock.resource(DUNE).unwrap()["unlockCode"], "spice");
    assert_eq!(client.create_book("dune").await.unwrap_err().code(), Code::AlreadyExists);
}

#[tokio::test]
async fn an_update_changes_only_what_its_mask_names() {
    let (_mock, client) = start_library().await;
    let old = client.create_book("dune").await.unwrap();
    let sent = json!({"displayName": "ignored", "lending": {"period": "60s", "renewals": 9}});
    let new = client.ok("UpdateBook", update("author,lending.period,createTime", sent)).await;
    assert_eq!((&new["displayName"], &new["author"]), (&json!("dune"), &Value::Null));
    assert_eq!(new["lending"], json!({"period": "60s"}));
    assert_eq!((&new["createTime"], &new["updateTime"]), (&old["createTime"], &json!("2025-01-01T00:00:02Z")));
    assert_eq!(client.code("UpdateBook", update("author", json!({"etag": old["etag"]}))).await, Code::Aborted);
    assert_eq!(client.code("UpdateBook", update("author", json!({"etag": new["etag"]}))).await, Code::Ok);
}

#[tokio::test]
async fn what_is_deleted_is_not_found() {
    let (mock, client) = start_library().await;
    client.create_book("dune").await.unwrap();
    client.ok("DeleteBook", json!({"name": DUNE})).await;
    assert!(mock.names().is_empty());
    assert_eq!(client.code("GetBook", json!({"name": DUNE})).await, Code::NotFound);
    assert_eq!(client.code("DeleteBook", json!({"name": DUNE})).await, Code::NotFound);
    assert_eq!(client.code("UpdateBook", update("author", json!({}))).await, Code::NotFound);
}

#[tokio::test]
async fn a_bad_request_is_refused_with_its_field_and_changes_nothing() {
    let (mock, client) = start_library().await;
    client.create_book("dune").await.unwrap();
    let before = mock.resource(DUNE);
    for (method, request, field) in [
        ("UpdateBook", json!({"book": {"name": DUNE}}), "update_mask"),
        ("UpdateBook", update("colour", json!({})), "update_mask"),
        ("UpdateBook", update("keywords.first", json!({})), "update_mask"),
        ("UpdateBook", update("isbn", json!({"isbn": "1"})), "book.isbn"),
        ("UpdateBook", update("displayName", json!({})), "book.display_name"),
        ("CreateBook", json!({"parent": "shelves/sf", "bookId": "x", "book": {}}), "book.display_name"),
        ("CreateBook", json!({"parent": "shelves/sf", "bookId": "x"}), "book"),
        ("GetBook", json!({"name": "shelves/sf"}), "name"),
        ("ListBooks", json!({"parent": "shelves/sf", "pageToken": "x"}), "page_token"),
    ] {
        assert_eq!(client.violations(method, request.clone()).await, [field], "{request}");
    }
    assert_eq!(client.create_book("").await.unwrap_err().code(), Code::InvalidArgument);
    assert_eq!((mock.resource(DUNE), mock.names().len()), (before, 1));
    assert_eq!(client.code("UpdateBook", update("isbn", json!({}))).await, Code::Ok);
}

#[tokio::test]
async fn the_routing_header_is_compared_decoded() {
    let (_mock, client) = start_library().await;
    client.create_book("dune").await.unwrap();
    for (header, accepted) in [
        ("name=shelves/sf/books/dune", true),
        ("name=shelves%2Fsf%2fbooks%2Fdune", true),
        ("name=shelves/sf/books/emma", false),
        ("name=shelves/sf/books/dune&extra=1", false),
        ("book=shelves/sf/books/dune", false),
    ] {
        assert_eq!(
            client.send("GetBook", json!({"name": DUNE}), &[(ROUTING, header)]).await.is_ok(),
            accepted,
            "{header}"
        );
    }
    let missing = client.send("GetBook", json!({"name": DUNE}), &[]).await.unwrap_err();
    assert_eq!(
        missing.message(),
        "the x-goog-request-params header is missing; send 'name=shelves%2Fsf%2Fbooks%2Fdune'"
    );
}

#[tokio::test]
async fn a_list_comes_in_pages_of_one_parent() {
    let (mock, client) = start_library().await;
    for name in ["shelves/sf/books/c", "shelves/sf/books/a", "shelves/sf/books/b", "shelves/sf2/books/d"] {
        mock.put("Book", name, json!({})).unwrap();
    }
    let names =
        |page: &Value| page["books"].as_array().unwrap().iter().map(|book| book["name"].clone()).collect::<Vec<_>>();
    let first = client.ok("ListBooks", json!({"parent": "shelves/sf", "pageSize": 2})).await;
    assert_eq!(names(&first), ["shelves/sf/books/a", "shelves/sf/books/b"]);
    let last = client.ok("ListBooks", json!({"parent": "shelves/sf", "pageToken": first["nextPageToken"]})).await;
    assert_eq!((names(&last), &last["nextPageToken"]), (vec![json!("shelves/sf/books/c")], &Value::Null));
    assert_eq!(names(&client.ok("ListBooks", json!({"parent": "shelves/-"})).await).len(), 4);
    assert_eq!(client.ok("ListShelves", json!({})).await, json!({}));
}

#[tokio::test]
async fn unknown_fields_survive_an_update() {
    const FIELD_100_IS_7: [u8; 3] = [0xa0, 0x06, 0x07];
    let (_mock, client) = start_library().await;
    let request = json!({"parent": "shelves/sf", "bookId": "dune", "book": {"displayName": "Dune"}});
    let mut request = DynamicMessage::deserialize(descriptor("CreateBook").input(), request).unwrap();
    request.get_field_by_name_mut("book").unwrap().as_message_mut().unwrap().merge(FIELD_100_IS_7.as_slice()).unwrap();
    client.raw("CreateBook", request.encode_to_vec(), &[(ROUTING, "parent=shelves/sf")]).await.unwrap();

    let request = DynamicMessage::deserialize(descriptor("UpdateBook").input(), update("author", json!({}))).unwrap();
    let reply = client.raw("UpdateBook", request.encode_to_vec(), &[(ROUTING, &format!("book.name={DUNE}"))]).await;
    assert!(reply.unwrap().ends_with(&FIELD_100_IS_7));
}

#[tokio::test]
async fn outside_edits_show_in_reads() {
    let (mock, client) = start_library().await;
    let old = client.create_book("dune").await.unwrap();
    mock.edit(DUNE, |book| book["author"] = "someone".into()).unwrap();
    let new = client.ok("GetBook", json!({"name": DUNE})).await;
    assert_eq!((&new["author"], &new["createTime"]), (&json!("someone"), &old["createTime"]));
    assert_ne!(new["etag"], old["etag"]);

    assert!(matches!(mock.edit(DUNE, |book| book["colour"] = 1.into()), Err(Error::Json { .. })));
    assert!(matches!(mock.put("Film", DUNE, json!({})), Err(Error::UnknownKind { .. })));
    mock.remove(DUNE).unwrap();
    assert_eq!(client.code("GetBook", json!({"name": DUNE})).await, Code::NotFound);
    assert!(matches!(mock.remove(DUNE), Err(Error::NoResource { .. })));
}

#[tokio::test]
async fn switches_reorder_sets_and_stop_defaults() {
    let switches = Switches { reorder_lists: true, no_defaults: true, ..Switches::default() };
    let (_mock, client) = start(library(), Options { switches, ..Options::default() }).await;
    let book = json!({"displayName": "Dune", "keywords": ["sand", "worms"]});
    let book = client.ok("CreateBook", json!({"parent": "shelves/sf", "bookId": "dune", "book": book})).await;
    assert_eq!((&book["keywords"], &book["author"]), (&json!(["worms", "sand"]), &Value::Null));
}
