//! One object, called `one` and in the project `default`, under a running manager.

use krmgen_mock::{Fault, Mock};
use krmgen_testkit::{Manager, Object};
use serde_json::{Value, json};
use trials::{Kind, Stage, condition};

pub struct Life {
    pub object: Object,
    _manager: Manager,
    stage: Stage,
}

impl Life {
    /// Returns once the object is Ready.
    pub async fn start(kind: &str, spec: Value) -> Self {
        Self::with_faults(kind, spec, Vec::new()).await
    }

    pub async fn with_faults(kind: &str, spec: Value, faults: Vec<Fault>) -> Self {
        let kind = Kind::named(kind).unwrap();
        let stage = Stage::start(std::slice::from_ref(&kind)).await.unwrap();
        stage.cloud.set_faults(faults).unwrap();
        let manager = stage.manager().unwrap().start().unwrap();
        let object = stage.cluster.apply_value(&kind.manifest("default", "one", &spec)).await.unwrap();
        let life = Self { object, _manager: manager, stage };
        life.ready().await;
        life
    }

    pub fn cloud(&self) -> &Mock {
        &self.stage.cloud
    }

    /// Merges `patch` into the spec, and returns once the object is Ready again.
    pub async fn edit(&self, patch: Value) {
        self.object.patch(&json!({"spec": patch})).await.unwrap();
        self.ready().await;
    }

    /// Returns once the object is gone.
    pub async fn delete(&self) {
        self.object.delete().await.unwrap();
        self.object.wait_until_gone().await.unwrap();
    }

    /// The requests that a method has had, in order.
    pub fn requests(&self, method: &str) -> Vec<Value> {
        self.cloud().calls().into_iter().filter(|call| call.short_method() == method).map(|call| call.request).collect()
    }

    /// One field of each of those requests.
    pub fn sent(&self, method: &str, field: &str) -> Vec<Value> {
        self.requests(method).iter().map(|request| request[field].clone()).collect()
    }

    async fn ready(&self) {
        let is_ready = |object: &Value| {
            object["status"]["observedGeneration"] == object["metadata"]["generation"]
                && condition(object, "Ready")["status"] == "True"
        };
        self.object.wait_for("Ready", is_ready).await.unwrap();
    }
}
