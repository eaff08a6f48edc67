//! What the tests of the chart and the image share.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::time::Duration;

use krmgen_mock::{Api, Mock, Options};
use krmgen_model::Model;
use krmgen_model::config::UserFiles;
use krmgen_testkit::Cluster;
use serde_json::Value;
use tokio::sync::OnceCell;

use crate::project::{Project, Run, checkout, krmgen};

pub const CHART: &str = "target/chart";
pub const IMAGE: &str = "registry.example.com/manager:1";
pub const SHELF_AND_BOOK: &str = include_str!("../../../../dev/demo/library.yaml");

/// For the tests that install no CRD.
pub async fn shared_cluster() -> &'static Cluster {
    static CLUSTER: OnceCell<Cluster> = OnceCell::const_new();
    CLUSTER.get_or_init(|| async { Cluster::start().await.unwrap() }).await
}

pub fn run(mut command: Command, project: &Project, line: &str) -> Run {
    Run::of(command.args(line.split_whitespace()).current_dir(&project.root))
}

pub async fn helm(cluster: &Cluster, project: &Project, line: &str) -> Run {
    run(cluster.helm().await.unwrap(), project, line)
}

pub fn kubectl(cluster: &Cluster, project: &Project, line: &str) -> Run {
    run(cluster.kubectl(), project, line).exits(0)
}

pub fn objects(yaml: &str) -> Vec<Value> {
    let mut objects: Vec<_> = krmgen_yaml::parse(yaml).unwrap().into_iter().map(|document| document.value).collect();
    objects.sort_by_key(|object| (object["kind"].to_string(), object["metadata"]["name"].to_string()));
    objects
}

pub async fn library_mock() -> Mock {
    let model = Model::load(&UserFiles::read(&checkout().join("examples/library")).unwrap()).unwrap();
    let definitions = model.kinds.iter().map(|kind| kind.definition.clone()).collect();
    let api = Api { pool: model.kinds[0].message.parent_pool().clone(), definitions };
    Mock::start(vec![api], Options::default()).await.unwrap()
}

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// A folder with the example's chart.
pub fn library_chart() -> Project {
    let project = Project::empty();
    let mut chart = krmgen(&checkout().join("examples/library"), &["chart", "--image", IMAGE]);
    Run::of(chart.arg(project.root.join(CHART))).exits(0);
    project
}

/// The body of a reply of 200.
pub fn http_get(port: impl std::fmt::Display, path: &str) -> Option<String> {
    let (mut stream, mut reply) = (TcpStream::connect(format!("127.0.0.1:{port}")).ok()?, String::new());
    stream.write_all(format!("GET {path} HTTP/1.1\r\nhost: pod\r\nconnection: close\r\n\r\n").as_bytes()).ok()?;
    stream.read_to_string(&mut reply).ok()?;
    reply.strip_prefix("HTTP/1.1 200")?.split_once("\r\n\r\n").map(|(_, body)| body.to_owned())
}

pub async fn eventually<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let waiting = async {
        loop {
            match found() {
                Some(found) => break found,
                None => tokio::time::sleep(Duration::from_millis(100)).await,
            }
        }
    };
    tokio::time::timeout(Duration::from_mins(2), waiting).await.unwrap_or_else(|_| panic!("gave up waiting for {what}"))
}
