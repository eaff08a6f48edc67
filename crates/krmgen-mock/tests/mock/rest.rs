//! HTTP and JSON.

use std::sync::Arc;
use std::time::Duration;

use krmgen_mock::{Code, Fault, HttpReply, Mock, Options, Tls, Transport};
use rustls::{ClientConfig, RootCertStore};
use serde_json::Value::Null;
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;

use crate::apis::{api, library, rack};
use crate::client::{DUNE, start, start_library};
use crate::http_client::{Http, exchange, request, send};

const BOOK: &str = "/v1/shelves/sf/books/dune";

#[tokio::test]
async fn a_life_leaves_the_same_log_over_either_transport() {
    let (grpc, client) = start_library().await;
    let book = json!({"displayName": "Dune", "format": "EBOOK"});
    client.ok("CreateBook", json!({"parent": "shelves/sf", "bookId": "dune", "book": book})).await;
    client
        .ok("UpdateBook", json!({"book": {"name": DUNE, "displayName": "D"}, "updateMask": "displayName,author"}))
        .await;
    let page = client.ok("ListBooks", json!({"parent": "shelves/sf", "pageSize": 5})).await;
    client.ok("DeleteBook", json!({"name": DUNE})).await;
    client.code("GetBook", json!({"name": DUNE})).await;
    client.poll(&client.create_shelf().await).await.unwrap();

    let (rest, _) = start_library().await;
    rest.ok("POST /v1/shelves/sf/books?bookId=dune", json!({"display_name": "Dune", "format": 3})).await;
    rest.ok(&format!("PATCH {BOOK}?updateMask=displayName%2Cauthor"), json!({"displayName": "D"})).await;
    assert_eq!(rest.get("/v1/shelves/sf/books?page_size=5&alt=json&prettyPrint=false").await, page);
    assert_eq!(rest.ok(&format!("DELETE {BOOK}"), Null).await, json!({}));
    assert_eq!(rest.error(&format!("GET {BOOK}"), Null).await, format!("404 NOT_FOUND: {DUNE} was not found"));
    let operation = rest.ok("POST /v1/shelves?shelfId=sf", json!({"theme": "space"})).await;
    let finished = rest.get(&format!("/v1/{}", operation["name"].as_str().unwrap())).await;
    assert_eq!(
        finished["response"],
        json!({"@type": "type.googleapis.com/example.library.v1.Shelf", "name": "shelves/sf"})
    );

    // These requests have no routing header, which HTTP does not need.
    let log = |mock: &Mock| -> Vec<Value> {
        let calls = mock.calls().into_iter();
        calls.map(|mut call| (call.routing = None, json!(call)).1).collect()
    };
    assert_eq!(log(&rest), log(&grpc));
    assert_eq!([grpc.calls()[0].transport, rest.calls()[0].transport], [Transport::Grpc, Transport::Rest]);
}

#[tokio::test]
async fn both_versions_of_http_are_served_with_tls_and_without() {
    let folder = tempfile::tempdir().unwrap();
    let [cert, key] = ["cert", "key"].map(|name| folder.path().join(name));
    let identity = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    std::fs::write(&cert, identity.cert.pem()).unwrap();
    std::fs::write(&key, identity.signing_key.serialize_pem()).unwrap();
    let secure = Mock::start(library(), Options { tls: Some(Tls { cert, key }), ..Options::default() }).await.unwrap();
    let (plain, _) = start_library().await;
    let mut roots = RootCertStore::empty();
    roots.add(identity.cert.der().clone()).unwrap();
    let builder = ClientConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into());
    let config =
        builder.with_safe_default_protocol_versions().unwrap().with_root_certificates(roots).with_no_client_auth();

    for (protocol, is_http2) in [("http/1.1", false), ("h2", true)] {
        let list = || request("GET http://localhost/v1/shelves", &Null);
        let stream = TcpStream::connect(plain.address()).await.unwrap();
        assert_eq!(exchange(stream, is_http2, list()).await.unwrap().json(), json!({}), "{protocol}");
        let mut config = config.clone();
        config.alpn_protocols = vec![protocol.into()];
        let stream = TcpStream::connect(secure.address()).await.unwrap();
        let stream =
            TlsConnector::from(Arc::new(config)).connect("localhost".try_into().unwrap(), stream).await.unwrap();
        assert_eq!(exchange(stream, is_http2, list()).await.unwrap().json(), json!({}), "{protocol}");
    }
}

#[tokio::test]
async fn what_the_protos_lack_is_refused() {
    let (mock, _) = start_library().await;
    let create = "POST /v1/shelves/sf/books?bookId=dune";
    for (line, body, start, cause) in [
        (create, json!({"displayName": "D", "colour": "red"}), "400", "colour"),
        (create, json!({"displayName": "D", "format": "SCROLL"}), "400", "SCROLL"),
        (create, json!([1]), "400", "the body is not valid"),
        ("POST /v1/shelves/sf/books?bookId=d&shiny=1", json!({}), "400", "shiny: the method has no such query"),
        ("POST /v1/shelves/sf/books?bookId=d&book.author=a", json!({}), "400", "book.author: the method has no such"),
        ("GET /v1/shelves?pageSize=many", Null, "400", "page_size"),
        ("GET /v1/shelves?alt=proto", Null, "400", "only in JSON"),
        ("DELETE /v1/shelves/sf", json!({"force": true}), "400", "takes no body"),
        ("PUT /v1/shelves/sf", json!({}), "501 UNIMPLEMENTED", "no method has the URL PUT /v1/shelves/sf"),
        ("GET /v1/shelves/sf/films/dune", Null, "501", "no method has the URL"),
        ("GET /v2/shelves/sf/operations/1", Null, "501", "no method has the URL"),
    ] {
        let error = mock.error(line, body).await;
        assert!(error.starts_with(start) && error.contains(cause), "{line}: {error}");
    }
    assert_eq!((mock.calls().len(), mock.names().len()), (11, 0));
}

#[tokio::test]
async fn enums_are_numbers_for_a_client_that_asks() {
    let (mock, _) = start_library().await;
    mock.put("Book", DUNE, json!({"format": "EBOOK"})).unwrap();
    assert_eq!(mock.get(&format!("{BOOK}?$alt=json")).await["format"], "EBOOK");
    assert_eq!(mock.get(&format!("{BOOK}?%24alt=json%3Benum-encoding%3Dint")).await["format"], 3);
}

#[tokio::test]
async fn a_name_is_unescaped_but_for_its_slashes() {
    let (mock, _) = start_library().await;
    for (escaped, id) in [("a%40b%3Ac%25", "a@b:c%"), ("a%2Fb", "a%2Fb"), ("a%252Fb", "a%2Fb")] {
        let error = mock.error(&format!("GET /v1/shelves/{escaped}"), Null).await;
        assert_eq!(error, format!("404 NOT_FOUND: shelves/{id} was not found"));
    }
}

#[tokio::test]
async fn services_that_share_a_path_are_told_apart_by_host_else_by_what_they_hold() {
    let mut apis = library();
    apis[0].definitions[0].endpoint.host = Some("library.example.com:443".into());
    apis.extend(api([rack()]));
    let (mock, _) = start(apis, Options::default()).await;
    mock.put("Rack", "shelves/steel", json!({})).unwrap();
    mock.put("Shelf", "shelves/sf", json!({})).unwrap();
    for (header, host, id, method) in [
        ("x-krmgen-host", "library.example.com", "steel", "GetShelf"),
        ("x-krmgen-host", "racks.example.com", "sf", "GetRack"),
        ("host", "north-racks.example.com:443", "sf", "GetRack"),
        ("host", "127.0.0.1", "sf", "GetShelf"),
        ("host", "127.0.0.1", "steel", "GetRack"),
    ] {
        let mut get = request(&format!("GET /v1/shelves/{id}"), &Null);
        get.headers_mut().insert(header, host.parse().unwrap());
        send(mock.address(), get).await.unwrap();
        let call = mock.take_calls().remove(0);
        assert_eq!((call.short_method(), call.host.as_deref()), (method, Some(host)));
    }
}

#[tokio::test]
async fn an_error_has_its_details() {
    let (mock, _) = start_library().await;
    let pair = |key: &str, value: &str| [(key.to_owned(), value.to_owned())].into();
    let fault = Fault {
        code: Some(Code::PermissionDenied),
        message: Some("no".into()),
        retry_after: Some(Duration::from_millis(1500)),
        violations: pair("name", "odd"),
        reason: Some("SERVICE_DISABLED".into()),
        metadata: pair("service", "library"),
        preconditions: pair("terms", "unsigned"),
        quotas: pair("reads", "10 a day"),
        help: pair("https://example.com/on", "Turn it on"),
        ..Fault::default()
    };
    mock.set_faults([fault]).unwrap();
    let of = |name: &str| format!("type.googleapis.com/google.rpc.{name}");
    let details = json!([
        {"@type": of("RetryInfo"), "retryDelay": "1.500s"},
        {"@type": of("QuotaFailure"), "violations": [{"subject": "reads", "description": "10 a day"}]},
        {"@type": of("ErrorInfo"), "reason": "SERVICE_DISABLED", "domain": "mock.example.com", "metadata": {"service": "library"}},
        {"@type": of("PreconditionFailure"), "violations": [{"type": "STATE", "subject": "terms", "description": "unsigned"}]},
        {"@type": of("BadRequest"), "fieldViolations": [{"field": "name", "description": "odd"}]},
        {"@type": of("Help"), "links": [{"description": "Turn it on", "url": "https://example.com/on"}]},
    ]);
    let error = json!({"code": 403, "status": "PERMISSION_DENIED", "message": "no", "details": details});
    assert_eq!(mock.http("GET /v1/shelves", Null).await.json(), json!({ "error": error }));
}

#[tokio::test]
async fn a_connection_can_be_dropped_after_the_call_took_effect() {
    let (mock, _) = start_library().await;
    mock.set_faults([Fault { drop_connection: true, after_commit: true, ..Fault::once("CreateBook") }]).unwrap();
    let create = request("POST /v1/shelves/sf/books?bookId=dune", &json!({"displayName": "Dune"}));
    assert!(send(mock.address(), create).await.is_err());
    assert_eq!((mock.names(), mock.calls()[0].code), (vec![DUNE.to_owned()], Code::Unavailable));
}

#[tokio::test]
async fn a_reply_can_be_replaced_padded_or_cut_short() {
    let (mock, _) = start_library().await;
    mock.put("Book", DUNE, json!({})).unwrap();
    let spoilt = async |reply| {
        mock.set_faults([Fault { http_reply: Some(reply), ..Fault::default() }]).unwrap();
        mock.http(&format!("GET {BOOK}"), Null).await
    };
    let headers = [("content-type".to_owned(), "text/html".to_owned())].into();
    let page = spoilt(HttpReply { status: Some(502), headers, body: Some("<p>".into()), ..HttpReply::default() }).await;
    assert_eq!((page.status, page.headers["content-type"].to_str().unwrap()), (502, "text/html"));
    assert_eq!(page.body.unwrap(), "<p>");
    let padded = spoilt(HttpReply { pad_to: Some(70_000), ..HttpReply::default() }).await;
    assert_eq!((&padded.json()["name"], padded.body.unwrap().len()), (&json!(DUNE), 70_000));
    let cut = spoilt(HttpReply { truncate: true, ..HttpReply::default() }).await;
    assert!(cut.status == 200 && cut.body.is_err());
}
