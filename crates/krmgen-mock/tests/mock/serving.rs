//! TLS, tokens, the call log and reflection.

use std::fs;

use krmgen_mock::{Error, Mock, Options, Tls};
use prost::Message;
use serde_json::{Value, json};
use tonic::Code;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint};
use tonic_reflection::pb::v1::server_reflection_request::MessageRequest;
use tonic_reflection::pb::v1::server_reflection_response::MessageResponse;
use tonic_reflection::pb::v1::{ServerReflectionRequest, ServerReflectionResponse};

use crate::apis::{animal, api, library};
use crate::client::{Client, DUNE, ROUTING, Raw, start, start_library};

#[tokio::test]
async fn tls_is_served_and_the_token_may_be_rotated() {
    let folder = tempfile::tempdir().unwrap();
    let [cert, key, token] = ["cert", "key", "token"].map(|name| folder.path().join(name));
    let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    fs::write(&cert, identity.cert.pem()).unwrap();
    fs::write(&key, identity.signing_key.serialize_pem()).unwrap();
    fs::write(&token, "one\n").unwrap();
    let options = Options { tls: Some(Tls { cert, key }), require_token: Some(token.clone()), ..Options::default() };
    let mock = Mock::start(library(), options).await.unwrap();

    let trust = ClientTlsConfig::new().ca_certificate(Certificate::from_pem(identity.cert.pem()));
    let client = Client(Endpoint::from_shared(mock.url()).unwrap().tls_config(trust).unwrap().connect_lazy());
    let list =
        async |token| client.send("ListShelves", json!({}), &[("authorization", token)]).await.map_err(|e| e.code());
    assert_eq!(client.code("ListShelves", json!({})).await, Code::Unauthenticated);
    assert!(list("Bearer one").await.is_ok());
    fs::write(&token, "two").unwrap();
    assert_eq!(list("Bearer one").await, Err(Code::Unauthenticated));
    assert!(list("Bearer two").await.is_ok());
    assert_eq!(mock.calls()[3].authorization.as_deref(), Some("Bearer two"));
}

#[tokio::test]
async fn the_log_has_a_line_for_each_call_and_no_token() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let (mock, client) = start(library(), Options { call_log: Some(file.path().into()), ..Options::default() }).await;
    let headers =
        [(ROUTING, "name=shelves/sf/books/dune"), ("authorization", "Bearer x"), ("x-goog-user-project", "bill")];
    client.send("DeleteBook", json!({"name": DUNE}), &headers).await.unwrap_err();
    assert_eq!(client.code("GetAnimal", json!({"name": "rex"})).await, Code::Unimplemented);

    let lines = fs::read_to_string(&file).unwrap();
    let lines: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let expected = json!({
        "method": "example.library.v1.Library.DeleteBook", "request": {"name": DUNE}, "code": "NOT_FOUND",
        "message": "shelves/sf/books/dune was not found", "name": DUNE, "write": true,
        "routing": "name=shelves/sf/books/dune", "quotaProject": "bill",
    });
    assert_eq!((&lines[0], &lines[1]["request"], lines.len()), (&expected, &json!({"name": "rex"}), 2));
    assert_eq!((mock.take_calls().len(), mock.calls().len()), (2, 0));
}

#[tokio::test]
async fn both_versions_of_reflection_describe_what_is_served() {
    let (_mock, client) = start_library().await;
    for version in ["v1", "v1alpha"] {
        let ask = async |question| {
            let request = ServerReflectionRequest { host: String::new(), message_request: Some(question) };
            let path = format!("/grpc.reflection.{version}.ServerReflection/ServerReflectionInfo").parse().unwrap();
            let mut grpc = tonic::client::Grpc::new(client.0.clone());
            grpc.ready().await.unwrap();
            let reply = grpc.unary(tonic::Request::new(request.encode_to_vec()), path, Raw).await.unwrap();
            ServerReflectionResponse::decode(reply.into_inner().as_slice()).unwrap().message_response.unwrap()
        };
        let MessageResponse::ListServicesResponse(list) = ask(MessageRequest::ListServices(String::new())).await else {
            panic!("expected a list of services");
        };
        let names: Vec<_> = list.service.iter().map(|service| service.name.as_str()).collect();
        assert_eq!(names, ["example.library.v1.Library", "google.longrunning.Operations"]);
        let file = ask(MessageRequest::FileContainingSymbol("example.library.v1.Book".into())).await;
        assert!(matches!(file, MessageResponse::FileDescriptorResponse(_)));
    }
}

#[tokio::test]
async fn a_failure_to_start_names_its_cause() {
    let (running, _) = start_library().await;
    let failure = async |apis, options| Mock::start(apis, options).await.err().unwrap();
    let taken = Options { listen: running.address(), ..Options::default() };
    assert!(matches!(failure(library(), taken).await, Error::Listen { .. }));
    let not_pem =
        Options { tls: Some(Tls { cert: "Cargo.toml".into(), key: "Cargo.toml".into() }), ..Options::default() };
    assert!(matches!(failure(library(), not_pem).await, Error::Tls { .. }));
    let no_token = Options { require_token: Some("nowhere".into()), ..Options::default() };
    assert!(matches!(failure(library(), no_token).await, Error::Token { .. }));

    let mut stale = animal("animals/{animal}");
    stale.methods.get.name = "zoo.v1.Zoo.Gone".into();
    assert!(matches!(failure(api([stale]), Options::default()).await, Error::Descriptors { .. }));
}
