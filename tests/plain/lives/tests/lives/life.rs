//! Takes an object through its life, and checks the server at each step.

use std::time::{Duration, Instant};

use krmgen_testkit::{Cluster, Manager, Object, render_crds};
use serde_json::{Value, json};
use tonic::Code;

use crate::server::{Api, Server};
use crate::store::Store;

pub const MANAGER: &str = env!("CARGO_BIN_EXE_plain-life-manager");

pub struct Life {
    pub manager: Manager,
    pub server: Server,
    pub cluster: Cluster,
    /// The manifest, less its spec.
    pub header: Value,
    /// The id at which the server must keep the resource.
    id: &'static str,
    /// How many of the server's rows are not the object's.
    others: usize,
    /// How many of the server's writes are accounted for.
    checked: usize,
}

impl Life {
    /// The object is called `first`.
    pub async fn start(kind: &str, api: Api, id: &'static str) -> Self {
        let cluster = Cluster::start().await.unwrap();
        let crd = render_crds(concat!(env!("CARGO_MANIFEST_DIR"), "/..").as_ref()).unwrap().remove(kind).unwrap();
        let version = format!("{}/v1alpha1", crd["spec"]["group"].as_str().unwrap());
        cluster.install_crds(&[crd]).await.unwrap();
        let server = Server::start(api);
        let manager = Manager::command(MANAGER, &cluster, &server.url).args(["--resync", "1s", "--kinds", kind]);
        let manager = manager.env("RUST_LOG", "info,krmgen_runtime=trace").start().unwrap();
        let header =
            json!({"apiVersion": version, "kind": kind, "metadata": {"name": "first", "namespace": "default"}});
        Self { manager, server, cluster, header, id, others: 0, checked: 0 }
    }

    pub async fn object(&self) -> Object {
        self.cluster.object(&self.header).await.unwrap()
    }

    /// Returns the object's status.
    pub async fn create(&mut self, spec: Value, write: &str, row: Value) -> Value {
        self.others = self.server.store().rows.len();
        let mut manifest = self.header.clone();
        manifest["spec"] = spec;
        self.cluster.apply_value(&manifest).await.unwrap();
        self.settle(write, &row).await
    }

    pub async fn edit(&mut self, spec: Value, write: &str, row: Value) {
        self.object().await.patch(&json!({"spec": spec})).await.unwrap();
        self.settle(write, &row).await;
    }

    /// Changes the resource behind the manager's back.
    pub async fn drift(&mut self, change: Value, write: &str, row: Value) {
        merge(self.server.store().rows.get_mut(self.id).unwrap(), &change);
        self.settle(write, &row).await;
    }

    pub async fn delete(&mut self, write: &str) {
        let object = self.object().await;
        object.delete().await.unwrap();
        self.expect(write).await;
        object.wait_until_gone().await.unwrap();
        let store = self.server.store();
        assert_eq!((store.rows.get(self.id), store.rows.len()), (None, self.others));
        assert_eq!(writes(&store).len(), self.checked, "{:?}", writes(&store));
    }

    /// The operations of a create, and then of an edit, fail for a while. In the end there is one resource.
    pub async fn outlast_failures(&self, spec: Value, edit: Value) {
        let (mut manifest, mut before) = (self.header.clone(), None);
        manifest["spec"] = json!({});
        for (change, trouble) in [(spec, "nothing is left to make it of"), (edit, "it is too stiff to change")] {
            self.server.store().trouble = Some(trouble);
            merge(&mut manifest["spec"], &change);
            let object = self.cluster.apply_value(&manifest).await.unwrap();
            object.wait_for(trouble, |it| it["status"]["conditions"].to_string().contains(trouble)).await.unwrap();
            self.server.store().trouble = None;
            let ready = object.wait_for_condition("Ready", "True").await.unwrap();
            let rows = self.server.store().rows.clone();
            let id = ready["status"]["externalRef"].as_str().unwrap().rsplit('/').next().unwrap();
            assert_eq!(rows.keys().collect::<Vec<_>>(), [id]);
            assert_ne!(before.replace(rows.clone()), Some(rows));
        }
    }

    /// After just one `write`, the object is Ready, its one resource has all of `row`, and resyncs only read.
    async fn settle(&mut self, write: &str, row: &Value) -> Value {
        self.expect(write).await;
        self.until("the resource", |store| store.rows.get(self.id).is_some_and(|stored| has_all(stored, row))).await;
        let object = self.object().await;
        object.wait_for_condition("Ready", "True").await.unwrap();
        let calls = self.server.store().calls.len();
        self.until("resyncs", |store| store.calls.len() >= calls + 5).await;
        let status = object.wait_for_condition("Ready", "True").await.unwrap()["status"].take();
        let store = self.server.store();
        assert_eq!(writes(&store).len(), self.checked, "it wrote at rest: {:?}", writes(&store));
        assert_eq!(store.rows.len(), self.others + 1, "{:?}", store.rows);
        status
    }

    async fn expect(&mut self, write: &str) {
        self.until(write, |store| writes(store).len() > self.checked).await;
        assert_eq!(writes(&self.server.store())[self.checked], write);
        self.checked += 1;
    }

    /// Fails at once if the server has refused a call, but for a read of what is absent.
    async fn until(&self, wanted: &str, holds: impl Fn(&Store) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(90);
        loop {
            {
                let store = self.server.store();
                for call in &store.calls {
                    let is_fine = call.refusal.as_ref().is_none_or(|it| call.is_read() && it.code() == Code::NotFound);
                    assert!(is_fine, "the server refused {call:?}");
                }
                if holds(&store) {
                    return;
                }
                assert!(Instant::now() < deadline, "waited for {wanted}: {:?} after {:?}", store.rows, writes(&store));
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }
}

fn writes(store: &Store) -> Vec<&str> {
    store.calls.iter().filter(|call| !call.is_read()).map(|call| call.method.as_str()).collect()
}

fn merge(row: &mut Value, change: &Value) {
    match change {
        Value::Object(fields) => fields.iter().for_each(|(name, inner)| merge(&mut row[name], inner)),
        leaf => *row = leaf.clone(),
    }
}

fn has_all(stored: &Value, wanted: &Value) -> bool {
    let mut merged = stored.clone();
    merge(&mut merged, wanted);
    merged == *stored
}
