//! `krmgen mock` as a process.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use krmgen_definition::Definition;
use krmgen_kind::call::{Call, CallError, Code, Service};
use krmgen_runtime::cloud::transport::{Clients, ConnectionArgs};
use prost_reflect::{DescriptorPool, DynamicMessage};
use serde_json::{Value, json};

use crate::project::{Project, Run, krmgen};

/// A running mock of a project with one service.
pub struct Served {
    process: Child,
    pub url: String,
    pool: DescriptorPool,
    log: PathBuf,
}

impl Served {
    pub fn start(project: &Project, arguments: &[&str]) -> Self {
        let mut files = project.snapshot().into_iter();
        let (_, descriptors) = files.find(|(path, _)| path.ends_with("/descriptors.generated.binpb")).unwrap();
        let pool = krmgen_definition::descriptor_pool(&descriptors.bytes).unwrap();
        let mut command = krmgen(&project.root, &["mock", "--listen", "127.0.0.1:0", "--call-log", "calls.jsonl"]);
        let process = command.args(arguments).stdout(Stdio::piped()).spawn().unwrap();
        let mut served = Self { process, url: String::new(), pool, log: project.root.join("calls.jsonl") };
        let mut line = String::new();
        BufReader::new(served.process.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        line.trim_end().strip_prefix("listening on ").unwrap().clone_into(&mut served.url);
        served
    }

    /// Calls it through the runtime's transport, as a manager does.
    pub async fn send(&self, method: &str, request: &Value) -> Result<Value, CallError> {
        let (service, name) = method.rsplit_once('.').unwrap();
        let service = self.pool.get_service_by_name(service).unwrap();
        let descriptor = service.methods().find(|known| known.name() == name).unwrap();
        let (endpoint, credentials) = (vec![self.url.clone()], vec!["none".to_owned()]);
        let clients =
            Clients::new(&ConnectionArgs { endpoint, credentials, ..ConnectionArgs::default() }, Vec::new).unwrap();
        let call = Call::new(method, &DynamicMessage::deserialize(descriptor.input(), request).unwrap());
        let reply = clients.service(&Definition::default(), &self.pool, None).unwrap().send(call).await?;
        Ok(json!(DynamicMessage::decode(descriptor.output(), reply.response.as_slice()).unwrap()))
    }

    pub fn calls(&self) -> Vec<Value> {
        fs::read_to_string(&self.log).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

const CREATE: &str = "example.library.v1.Library.CreateBook";
const GET: &str = "example.library.v1.Library.GetBook";

#[tokio::test]
async fn it_keeps_state_logs_each_call_and_ends_cleanly_on_sigterm() {
    let project = Project::library();
    let mut mock = Served::start(&project, &[]);
    let name = json!({"name": "shelves/sf/books/dune"});
    let create = json!({"parent": "shelves/sf", "bookId": "dune", "book": {"displayName": "Dune"}});
    assert_eq!(mock.send(GET, &name).await.unwrap_err().code, Code::NotFound);
    mock.send(CREATE, &create).await.unwrap();
    assert_eq!(mock.send(GET, &name).await.unwrap()["displayName"], "Dune");

    let calls: Vec<_> =
        mock.calls().iter().map(|call| json!([call["method"], call["request"], call["code"]])).collect();
    assert_eq!(calls, [json!([GET, name, "NOT_FOUND"]), json!([CREATE, create, "OK"]), json!([GET, name, "OK"])]);

    Run::of(Command::new("sh").args(["-c", &format!("kill -TERM {}", mock.process.id())])).exits(0);
    assert!(mock.process.wait().unwrap().success());
}

#[tokio::test]
async fn it_takes_faults_and_a_token_from_files() {
    let project = Project::library();
    project.write("faults.yaml", "faults: [{method: GetBook, code: PERMISSION_DENIED}]\n");
    project.write("token", "sesame\n");
    for (arguments, code) in
        [(["--faults", "faults.yaml"], Code::PermissionDenied), (["--require-token", "token"], Code::Unauthenticated)]
    {
        let mock = Served::start(&project, &arguments);
        assert_eq!(mock.send(GET, &json!({"name": "shelves/sf/books/dune"})).await.unwrap_err().code, code);
    }
}

#[test]
fn it_refuses_a_port_that_is_taken() {
    let (project, taken) = (Project::library(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let address = taken.local_addr().unwrap().to_string();
    let refusal = project.run(&["mock", "--listen", &address]).exits(2).stderr;
    assert!(refusal.contains(&address), "{refusal}");
}
