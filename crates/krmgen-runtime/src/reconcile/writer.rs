//! The writes to one object in one pass: its record, its finalizer and its status.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Value, json};

use super::shared::Shared;
use super::store::intent_digest;
use crate::catalog::LoadedKind;
use crate::inquiry::ReconcileError;
use crate::k8s::{ClusterError, KeyParts, Object, ObjectKey, slim};
use crate::lifecycle::{Binding, Ledger, Record, Room};
use crate::plan::{FINALIZER, RECORD_ANNOTATION};

/// The finalizer of Config Connector's deletion defender, whose job falls to us when it is gone.
const DEFENDER: &str = "deletion-defender";

pub struct Writer<'a> {
    shared: &'a Shared,
    kind: &'a LoadedKind,
    key: &'a ObjectKey,
    /// As it was when the pass began.
    object: &'a Object,
    /// The reply to our last write.
    written: Option<Object>,
}

impl<'a> Writer<'a> {
    pub fn new(shared: &'a Shared, kind: &'a LoadedKind, key: &'a ObjectKey, object: &'a Object) -> Self {
        Self { shared, kind, key, object, written: None }
    }

    /// The newest version of the object that this pass has seen.
    pub fn latest(&self) -> &Object {
        self.written.as_ref().unwrap_or(self.object)
    }

    pub fn has_finalizer(&self) -> bool {
        self.latest().has_finalizer(&self.kind.qualified(FINALIZER))
    }

    pub fn other_finalizers(&self) -> Vec<&str> {
        let ours = [FINALIZER, DEFENDER].map(|name| self.kind.qualified(name));
        self.latest().finalizers().filter(|finalizer| !ours.iter().any(|ours| ours == finalizer)).collect()
    }

    /// Stores the record and the finalizer ahead of a write to the service, provided that the object is still as read.
    pub async fn commit(&mut self, ledger: &mut Ledger) -> Result<(), ReconcileError> {
        if intent_digest(self.kind, self.latest()) != intent_digest(self.kind, self.object) {
            return Err(ReconcileError::Superseded);
        }
        let room = Room { for_record: false, for_name: self.latest().external_ref().is_some() };
        let version = self.latest().resource_version().to_owned();
        self.store(ledger, room, true, true).await?;
        // A retry stores nothing new, and a stale cache may show an intent or an approval that has been given up since.
        let must_be_current = matches!(ledger.binding, Binding::Creating(_)) || ledger.contents.approval.is_under_way();
        if must_be_current && self.latest().resource_version() == version {
            self.patch(json!({"resourceVersion": version})).await?;
        }
        Ok(())
    }

    /// Stores the record if it has changed. What only this process knows is stored whatever has happened to the object.
    pub async fn save(&mut self, ledger: &mut Ledger, room: Room, is_managed: bool) -> Result<(), ReconcileError> {
        self.store(ledger, room, is_managed, !ledger.is_unsaved()).await
    }

    async fn store(
        &mut self,
        ledger: &mut Ledger,
        room: Room,
        is_managed: bool,
        if_unchanged: bool,
    ) -> Result<(), ReconcileError> {
        let (record, latest) = (ledger.for_annotation(room), self.latest());
        let adds_finalizer =
            is_managed && ledger.binding.needs_finalizer() && !self.has_finalizer() && !latest.is_deleting();
        if record.is_none() && !adds_finalizer {
            return Ok(());
        }
        let mut metadata = self.with_record(record.as_deref());
        if if_unchanged || adds_finalizer {
            metadata["resourceVersion"] = latest.resource_version().into();
        }
        if adds_finalizer {
            metadata["finalizers"] = latest.finalizers().chain([self.kind.qualified(FINALIZER).as_str()]).collect();
        }
        match self.patch(metadata).await {
            Ok(reply) => self.wrote(reply),
            Err(error) if error.is_too_much() => return Err(ReconcileError::Record(error)),
            Err(error) => return Err(error.into()),
        }
        if let Some(record) = record {
            ledger.wrote_annotation(record);
        }
        Ok(())
    }

    fn with_record(&self, record: Option<&Record>) -> Value {
        let mut metadata = json!({"uid": self.object.uid()});
        if let Some(record) = record {
            metadata["annotations"] = json!({self.kind.qualified(RECORD_ANNOTATION): record.encode()});
        }
        metadata
    }

    /// The object loses our finalizer, once: the legacy controller may use the same one.
    pub async fn hand_back(&mut self, ledger: &mut Ledger) -> Result<(), ClusterError> {
        ledger.hand_back();
        let (record, ours) = (ledger.record(), self.kind.qualified(FINALIZER));
        let mut metadata = self.with_record(record.as_deref());
        metadata["resourceVersion"] = self.latest().resource_version().into();
        metadata["finalizers"] = self.latest().finalizers().filter(|finalizer| *finalizer != ours).collect();
        let reply = self.patch(metadata).await?;
        self.wrote(reply);
        if let Some(record) = record {
            ledger.wrote_annotation(record);
        }
        Ok(())
    }

    pub async fn release(&mut self) -> Result<(), ClusterError> {
        let others = self.other_finalizers();
        if others.len() < self.latest().finalizers().count() {
            let metadata = json!({"resourceVersion": self.latest().resource_version(), "finalizers": others});
            let mut reply = self.patch(metadata.clone()).await?;
            // When the patch ends the object, the reply is the object as it was before.
            reply.0["metadata"]["finalizers"] = metadata["finalizers"].clone();
            self.wrote(reply);
        }
        Ok(())
    }

    /// Writes nothing if the object has that status. `last` is a digest of the one that was last written.
    pub async fn apply_status(
        &mut self,
        status: Value,
        ledger: &Ledger,
        last: &mut Option<u64>,
    ) -> Result<(), ClusterError> {
        let mut hasher = DefaultHasher::new();
        status.hash(&mut hasher);
        let (digest, current) = (Some(hasher.finish()), self.latest().status());
        // Fields that another writer owns stay whatever we apply, so they are no cause to apply it again.
        if holds(current, &status) && (holds(&status, current) || *last == digest) {
            return Ok(());
        }
        // Server-side apply turns a message into null if it loses all its fields at once, and null is then refused.
        let mut interim = status.clone();
        drop_emptied(&mut interim, current);
        if interim != status {
            self.send_status(interim, ledger).await?;
        }
        self.send_status(status, ledger).await?;
        *last = digest;
        Ok(())
    }

    async fn send_status(&mut self, status: Value, ledger: &Ledger) -> Result<(), ClusterError> {
        let KeyParts { api, namespace, name } = &**self.key;
        let mut metadata = json!({"name": name, "namespace": namespace, "uid": self.object.uid()});
        // A deletion goes by what status says, so what was only inferred from a stale cache must not replace it.
        if self.written.is_none() && !ledger.is_unsaved() {
            metadata["resourceVersion"] = self.object.resource_version().into();
        }
        let mut object = json!({"apiVersion": api.api_version(), "kind": api.kind, "metadata": metadata});
        object["status"] = status;
        let reply = self.shared.cluster.apply_status(self.key, &object).await?;
        self.wrote(reply);
        Ok(())
    }

    async fn patch(&self, metadata: Value) -> Result<Object, ClusterError> {
        self.shared.cluster.merge(self.key, &Value::from_iter([("metadata", metadata)])).await
    }

    fn wrote(&mut self, reply: Object) {
        let reply = slim(reply);
        self.shared.wrote(self.kind, self.key, &reply);
        self.written = Some(reply);
    }
}

/// Removes from `status` each message that has nothing in it, and has something in `current`.
fn drop_emptied(status: &mut Value, current: &Value) {
    let is_empty = |value: &Value| value.as_object().is_some_and(serde_json::Map::is_empty);
    if let (Value::Object(members), Value::Object(current)) = (status, current) {
        members.retain(|name, member| {
            let Some(current) = current.get(name).filter(|current| !is_empty(current)) else { return true };
            drop_emptied(member, current);
            !is_empty(member)
        });
    }
}

/// Whether `whole` has all that `part` has. The API server may respell a number.
pub fn holds(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Object(whole), Value::Object(part)) => {
            part.iter().all(|(name, part)| whole.get(name).is_some_and(|whole| holds(whole, part)))
        }
        (Value::Array(whole), Value::Array(part)) => {
            whole.len() == part.len() && whole.iter().zip(part).all(|(whole, part)| holds(whole, part))
        }
        (Value::Number(whole), Value::Number(part)) if whole.is_f64() || part.is_f64() => {
            whole.as_f64() == part.as_f64()
        }
        _ => whole == part,
    }
}
