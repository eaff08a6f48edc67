//! Descriptors from a running server.

use prost::Message;
use tokio::runtime::Runtime;
use tonic::service::Routes;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Identity, Server, ServerTlsConfig};
use tonic_reflection::server::Builder;

use crate::project::{LIBRARY_PROTO, MESSAGES, Project, Run, checkout, krmgen};

/// tonic's reflection service, which tells of one file at a time. It stops when dropped.
struct Reflecting {
    url: String,
    _runtime: Runtime,
}

impl Reflecting {
    fn start(routes: Routes, tls: Option<Identity>) -> Self {
        let runtime = Runtime::new().unwrap();
        let incoming = runtime.block_on(async { TcpIncoming::bind("127.0.0.1:0".parse().unwrap()).unwrap() });
        let url = format!("{}://{}", if tls.is_some() { "https" } else { "http" }, incoming.local_addr().unwrap());
        let mut server = Server::builder();
        if let Some(identity) = tls {
            server = server.tls_config(ServerTlsConfig::new().identity(identity)).unwrap();
        }
        runtime.spawn(server.add_routes(routes).serve_with_incoming(incoming));
        Self { url, _runtime: runtime }
    }
}

const CHANNELS: &str = r#"syntax = "proto3";
package grpc.channelz.v1;
service Channelz { rpc GetChannel(Channel) returns (Channel); }
message Channel { string name = 1; }
"#;

fn descriptors(project: &Project) -> Vec<u8> {
    project.write("beside/channels.proto", CHANNELS);
    let includes = [project.root.join("protos"), project.root.join("beside"), checkout().join("protos")];
    let mut compiler = protox::Compiler::new(includes).unwrap();
    compiler.include_imports(true).include_source_info(true);
    compiler.open_file(project.root.join(LIBRARY_PROTO)).unwrap().open_file("channels.proto").unwrap();
    compiler.encode_file_descriptor_set()
}

fn v1(set: &[u8]) -> Routes {
    Routes::new(Builder::configure().register_encoded_file_descriptor_set(set).build_v1().unwrap())
}

fn init(url: &str) -> [&str; 6] {
    ["init", ".", "--domain", "example.com", "--reflect", url]
}

#[test]
fn either_version_of_reflection_gives_what_the_protos_give() {
    let from_source = Project::library();
    let set = descriptors(&from_source);
    let alpha = Routes::new(Builder::configure().register_encoded_file_descriptor_set(&set).build_v1alpha().unwrap());
    for routes in [v1(&set), alpha] {
        let project = Project::empty();
        project.ok(&init(&Reflecting::start(routes, None).url));
        // The server is gone by now.
        project.ok(&["add", MESSAGES[0], MESSAGES[1]]);
        assert_eq!(project.ok(&["list"]).stdout, from_source.ok(&["list"]).stdout);
        assert_eq!(project.crd("LibraryBook"), from_source.crd("LibraryBook"));
        let stored = std::fs::read(project.root.join("reflected.binpb")).unwrap();
        let stored = prost_types::FileDescriptorSet::decode(stored.as_slice()).unwrap();
        assert!(stored.file.iter().all(|file| !file.package().starts_with("grpc.")));
    }
}

#[test]
fn a_refresh_brings_new_fields_and_refuses_a_breaking_change() {
    let (source, project) = (Project::started(), Project::empty());
    let old = Reflecting::start(v1(&descriptors(&source)), None);
    project.ok(&init(&old.url));
    project.ok(&["add", MESSAGES[0], MESSAGES[1]]);
    source.replace(LIBRARY_PROTO, "message Book {", "message Book {\n  string blurb = 900;");
    let new = Reflecting::start(v1(&descriptors(&source)), None);
    project.ok(&["reflect", &new.url]);
    assert!(project.read("services/library/src/book/schema.lock").contains("blurb"));
    project.ok(&["generate", "--check"]);

    let refusal = project.run_untouched(&["reflect", &old.url]).exits(2).stderr;
    assert!(refusal.contains("blurb"), "{refusal}");
    let refusal = source.run_untouched(&["reflect", &new.url]).exits(2).stderr;
    assert!(refusal.contains("add `reflected.binpb` to `protos.descriptorSets`"), "{refusal}");
}

#[test]
fn a_server_with_tls_must_be_trusted() {
    let (source, project) = (Project::started(), Project::empty());
    let own = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let identity = Identity::from_pem(own.cert.pem(), own.signing_key.serialize_pem());
    let server = Reflecting::start(v1(&descriptors(&source)), Some(identity));
    let refusal = project.run_untouched(&init(&server.url)).exits(2).stderr;
    assert!(refusal.contains("certificate") && refusal.contains("SSL_CERT_FILE"), "{refusal}");

    source.write("ca.pem", &own.cert.pem());
    Run::of(krmgen(&project.root, &init(&server.url)).env("SSL_CERT_FILE", source.root.join("ca.pem"))).exits(0);
    assert!(project.ok(&["list"]).stdout.contains(MESSAGES[0]));
}

#[test]
fn a_server_that_tells_nothing_starts_no_project() {
    let project = Project::empty();
    let (silent, bare) = (Reflecting::start(Routes::default(), None), Reflecting::start(v1(&[]), None));
    for (url, cause) in [
        (silent.url.as_str(), "does not offer gRPC reflection"),
        (bare.url.as_str(), "no service besides gRPC's own"),
        (bare.url.trim_start_matches("http://"), "http://HOST:PORT"),
    ] {
        let refusal = project.run_untouched(&init(url)).exits(2).stderr;
        assert!(refusal.contains(cause), "{refusal}");
    }
}
