//! Keeps the Secret and the ConfigMap that an object publishes its outputs to.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Map, Value, json};

use super::pass::{Halt, Pass};
use crate::plan::{Blocked, Desired, Output, Reason, outputs};
use crate::policy::Resource;

impl Pass<'_> {
    pub async fn publish_outputs(&self, desired: &Desired) -> Result<(), Halt> {
        let Some(actual) = &self.actual else { return Ok(()) };
        for output in outputs(self.kind, self.object, actual, &desired.secrets)? {
            self.publish(output).await?;
        }
        Ok(())
    }

    async fn publish(&self, Output { target, data }: Output) -> Result<(), Blocked> {
        let (cluster, uid) = (&self.controller.cluster, self.object.uid());
        let failed = |why: String| Blocked::because(Reason::OutputFailed, why);
        let resource = self.name_read.as_ref().map(|name| Resource::new(self.kind, name));
        if target.api.kind == "Secret" && resource.is_some_and(|it| self.controller.claims.is_anothers(self.key, &it)) {
            return Err(failed(
                "another object manages the resource, and only that one may publish to a Secret".into(),
            ));
        }
        let encode = |text: String| if target.api.kind == "Secret" { BASE64_STANDARD.encode(text) } else { text };
        let mut data: Map<_, _> = data.into_iter().map(|(key, text)| (key, encode(text).into())).collect();

        let written = if let Some(existing) = cluster.get(&target).await.map_err(|error| failed(error.to_string()))? {
            let mut owners = existing.0["metadata"]["ownerReferences"].as_array().into_iter().flatten();
            if !owners.any(|owner| owner["uid"] == uid && owner["controller"] == true) {
                return Err(failed(format!("{target} is not this object's; delete it, or publish to another name")));
            }
            let held = existing.0["data"].as_object().cloned().unwrap_or_default();
            if held == data {
                return Ok(());
            }
            for (key, _) in held {
                data.entry(key).or_insert(Value::Null);
            }
            let patch = json!({"metadata": {"resourceVersion": existing.resource_version()}, "data": data});
            cluster.merge(&target, &patch).await.map(drop)
        } else {
            let api = &self.key.api;
            let owner = json!({"apiVersion": api.api_version(), "kind": api.kind, "name": self.key.name, "uid": uid,
                "controller": true});
            let metadata = json!({"name": target.name, "ownerReferences": [owner]});
            let object = json!({"apiVersion": "v1", "kind": target.api.kind, "metadata": metadata, "data": data});
            cluster.create(&target, &object).await
        };
        written.map_err(|error| failed(error.to_string()))?;
        tracing::info!("published the outputs to {target}");
        Ok(())
    }
}
