//! The handle on a running mock.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use krmgen_definition::{Definition, Part};
use prost_reflect::DescriptorPool;
use serde_json::Value;
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

use crate::server::{self, Service};
use crate::{Call, Error, Faults, Gate, Options, fields};

/// Generous, since it only bounds a test that is failing on a busy machine.
const WAIT_LIMIT: Duration = Duration::from_mins(1);

/// The kinds of one service, and their descriptors.
#[derive(Clone, Debug)]
pub struct Api {
    /// Holds every message and method that the definitions name.
    pub pool: DescriptorPool,
    /// One for each kind to serve.
    pub definitions: Vec<Definition>,
}

/// A running mock. Dropping it closes its port and its connections.
pub struct Mock {
    service: Arc<Service>,
    address: SocketAddr,
    scheme: &'static str,
    server: JoinHandle<()>,
}

impl Mock {
    /// Serves `apis` on the current Tokio runtime.
    pub async fn start(apis: Vec<Api>, options: Options) -> Result<Self, Error> {
        let tls = options.tls.as_ref().map(|tls| tls.acceptor(options.client_ca.as_deref())).transpose()?;
        let scheme = if tls.is_some() { "https" } else { "http" };
        let cannot_listen = |cause| Error::Listen { address: options.listen, cause };
        let listener = TcpListener::bind(options.listen).await.map_err(cannot_listen)?;
        let address = listener.local_addr().map_err(cannot_listen)?;
        let service = Arc::new(Service::new(apis, options)?);
        let server = tokio::spawn(server::serve(listener, tls, service.clone()));
        Ok(Self { service, address, scheme, server })
    }

    /// Where it listens, with the port that it was given.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Such as `http://127.0.0.1:8085`.
    pub fn url(&self) -> String {
        format!("{}://{}", self.scheme, self.address)
    }

    /// The calls so far, oldest first.
    pub fn calls(&self) -> Vec<Call> {
        self.service.log.calls()
    }

    /// The calls so far, which the mock then forgets.
    pub fn take_calls(&self) -> Vec<Call> {
        self.service.log.take()
    }

    /// Waits up to a minute until `condition` holds for the calls so far, and returns them.
    pub async fn wait_for(&self, condition: impl FnMut(&[Call]) -> bool) -> Result<Vec<Call>, Error> {
        self.service.log.wait_for(WAIT_LIMIT, condition).await
    }

    /// The names of all resources in order, tombstones included.
    pub fn names(&self) -> Vec<String> {
        self.service.cloud().store.entries().map(|entry| entry.id.name.to_string()).collect()
    }

    /// A resource as it is stored, in proto JSON: with its unreadable fields, and unchanged by any switch.
    pub fn resource(&self, name: &str) -> Option<Value> {
        self.service.cloud().store.named(name).map(|entry| fields::json(&entry.message))
    }

    /// Creates or replaces a resource of `kind`, as someone else might. Nothing is checked or defaulted, but the mock
    /// sets the name and etag, and the times and state that `resource` lacks.
    pub fn put(&self, kind: &str, name: &str, resource: Value) -> Result<(), Error> {
        let kind = self.service.catalog.kind(kind, name).ok_or_else(|| Error::UnknownKind { kind: kind.to_owned() })?;
        self.service.cloud().put(kind, name, resource)
    }

    /// Changes a resource, as someone else might. `change` gets proto JSON, and must not use the mock.
    pub fn edit(&self, name: &str, change: impl FnOnce(&mut Value)) -> Result<(), Error> {
        let mut cloud = self.service.cloud();
        let entry = cloud.store.named(name).ok_or_else(|| Error::NoResource { name: name.to_owned() })?;
        let (kind, mut resource) = (entry.id.kind.clone(), fields::json(&entry.message));
        change(&mut resource);
        cloud.put(&kind, name, resource)
    }

    /// Removes one resource, leaving no tombstone.
    pub fn remove(&self, name: &str) -> Result<(), Error> {
        let mut cloud = self.service.cloud();
        let id = cloud.store.named(name).ok_or_else(|| Error::NoResource { name: name.to_owned() })?.id.clone();
        cloud.store.remove(&id);
        Ok(())
    }

    /// The policy of a resource, in proto JSON. None if it says nothing.
    pub fn policy(&self, name: &str) -> Option<Value> {
        self.service.policies().all().find(|(target, _)| *target == name).map(|(_, policy)| policy.clone())
    }

    /// Changes the policy of a resource of `kind`, as someone else might. `change` must not use the mock.
    pub fn edit_policy(&self, kind: &str, name: &str, change: impl FnOnce(&mut Value)) {
        self.service.policies().edit(kind, name, change);
    }

    /// From now on these members, and no others, do not exist, and a write that adds one is refused.
    pub fn set_missing_members(&self, members: &[&str]) {
        self.service.policies().missing_members = members.iter().map(|member| (*member).to_owned()).collect();
    }

    /// What there is of a kind that is a part: each element or policy, after the name of the resource that holds it.
    pub fn parts(&self, kind: &Definition) -> Vec<(String, Value)> {
        match &kind.part {
            None => Vec::new(),
            Some(Part::Policy(_)) => {
                self.service.policies().all().map(|(name, it)| (name.clone(), it.clone())).collect()
            }
            Some(Part::Element(element)) => {
                let cloud = self.service.cloud();
                let holders =
                    cloud.store.entries().filter(|entry| entry.id.kind.definition.kind == element.document.kind);
                let parts = holders.flat_map(|entry| {
                    let list = fields::get(&entry.message, &element.field).and_then(|it| it.as_list());
                    let names = list.into_iter().flatten().filter_map(|it| it.as_str()).map(Value::from);
                    let parts = fields::messages(&entry.message, &element.field).map(fields::json).chain(names);
                    parts.map(|part| (entry.id.name.to_string(), part))
                });
                parts.collect()
            }
        }
    }

    /// Replaces all faults, and starts their counts afresh.
    pub fn set_faults(&self, faults: impl Into<Faults>) -> Result<(), Error> {
        self.service.set_faults(faults.into())
    }

    /// Sends every call from now on through `gate`.
    pub fn set_gate(&self, gate: Arc<dyn Gate>) {
        *self.service.gate() = Some(gate);
    }

    /// Keeps every operation from finishing, until [`release_operations`](Self::release_operations).
    pub fn hold_operations(&self) {
        self.service.cloud().operations.hold();
    }

    /// Finishes every unfinished operation now, slow ones too, and lets later ones run.
    pub fn release_operations(&self) {
        self.service.cloud().release_operations();
    }
}

impl Drop for Mock {
    fn drop(&mut self) {
        self.server.abort();
    }
}
