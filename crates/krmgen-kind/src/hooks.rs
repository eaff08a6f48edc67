//! Hand-written behaviour for the oddities of one API.
//!
//! A kind's `hooks.rs` declares `pub struct Hooks;` and implements [`Hooks`] for it, overriding only what it needs.
//! A hook may run any number of times for one change, and the controller may stop between any two calls: keep hooks
//! idempotent. Fields newer than the compiled protos survive every hook.

use async_trait::async_trait;
use prost::{DecodeError, Message};
use serde_json::Value;

use crate::call::{Call, CallError, Reply, Service};
use crate::health::Health;
use crate::name::ResourceName;

/// What a hook knows of the object being reconciled.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Context<'a> {
    /// None until the service has assigned an id.
    pub name: Option<&'a ResourceName>,
    /// The spec. References and secrets are resolved, except while deleting.
    pub spec: &'a Value,
    /// In [`Hooks::send`], whether the object has the `force-destroy` annotation: its contents may be deleted with it.
    pub force_destroy: bool,
}

impl<'a> Context<'a> {
    /// The context of an object without the `force-destroy` annotation, as a test of a hook needs one.
    pub fn new(name: Option<&'a ResourceName>, spec: &'a Value) -> Self {
        Self { name, spec, force_destroy: false }
    }

    /// The same, for an object that has the `force-destroy` annotation or lacks it.
    pub fn forced(self, force_destroy: bool) -> Self {
        Self { force_destroy, ..self }
    }
}

/// What the controller is doing to a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Verb {
    /// Reading it.
    Get,
    /// Making it, since it does not exist.
    Create,
    /// Changing it to match the spec.
    Update,
    /// Removing it.
    Delete,
}

/// What a failed call means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorClass {
    /// The resource does not exist.
    Absent,
    /// The resource changed or appeared since it was read: read it again at once.
    Conflict,
    /// The service declined and did nothing. It is tried again, with backoff.
    Refused,
    /// The call may or may not have taken effect. It is tried again, with backoff.
    Transient,
}

/// The hooks of one kind, typed over its resource message.
#[allow(unused_variables)]
#[async_trait]
pub trait Hooks: Send + Sync {
    /// The prost type of the kind's resource message.
    type Resource: Message + Default;

    /// Edits the resource as read, before the diff and status see it.
    fn after_read(&self, context: Context<'_>, actual: &mut Self::Resource) {}

    /// Fills in defaults and normalises, before the diff. A value set here is an opinion; one cleared is not.
    fn normalize(&self, context: Context<'_>, desired: &mut Self::Resource, actual: Option<&Self::Resource>) {}

    /// Blocks a planned write by returning the reason. `desired` is None for a delete, and `actual` for a create.
    fn guard(
        &self,
        context: Context<'_>,
        verb: Verb,
        desired: Option<&Self::Resource>,
        actual: Option<&Self::Resource>,
    ) -> Result<(), String> {
        Ok(())
    }

    /// Edits a request or its reply, or replaces the verb with other calls. `service.send(call)` is the default.
    async fn send(
        &self,
        context: Context<'_>,
        verb: Verb,
        call: Call,
        service: &dyn Service,
    ) -> Result<Reply, CallError> {
        service.send(call).await
    }

    /// Says what an error means, given what it means by default.
    fn classify(&self, verb: Verb, error: &CallError, default: ErrorClass) -> ErrorClass {
        default
    }

    /// Says whether the resource works, given what its state says. None is unknown. The spec is not resolved here.
    fn health(&self, context: Context<'_>, actual: &Self::Resource, default: Option<Health>) -> Option<Health> {
        default
    }
}

/// [`Hooks`] over encoded messages, as the runtime calls them.
#[async_trait]
pub trait ErasedHooks: Send + Sync {
    /// Runs [`Hooks::after_read`], and gives the edited resource.
    fn after_read(&self, context: Context<'_>, actual: &[u8]) -> Result<Vec<u8>, DecodeError>;
    /// Runs [`Hooks::normalize`], and gives the edited desired resource.
    fn normalize(&self, context: Context<'_>, desired: &[u8], actual: Option<&[u8]>) -> Result<Vec<u8>, DecodeError>;
    /// Runs [`Hooks::guard`].
    fn guard(
        &self,
        context: Context<'_>,
        verb: Verb,
        desired: Option<&[u8]>,
        actual: Option<&[u8]>,
    ) -> Result<(), String>;
    /// Runs [`Hooks::send`].
    async fn send(
        &self,
        context: Context<'_>,
        verb: Verb,
        call: Call,
        service: &dyn Service,
    ) -> Result<Reply, CallError>;
    /// Runs [`Hooks::classify`].
    fn classify(&self, verb: Verb, error: &CallError, default: ErrorClass) -> ErrorClass;
    /// Runs [`Hooks::health`].
    fn health(&self, context: Context<'_>, actual: &[u8], default: Option<Health>) -> Option<Health>;
}

#[async_trait]
impl<H: Hooks> ErasedHooks for H {
    fn after_read(&self, context: Context<'_>, actual: &[u8]) -> Result<Vec<u8>, DecodeError> {
        let mut actual = H::Resource::decode(actual)?;
        Hooks::after_read(self, context, &mut actual);
        Ok(actual.encode_to_vec())
    }

    fn normalize(&self, context: Context<'_>, desired: &[u8], actual: Option<&[u8]>) -> Result<Vec<u8>, DecodeError> {
        let mut desired = H::Resource::decode(desired)?;
        Hooks::normalize(self, context, &mut desired, actual.map(H::Resource::decode).transpose()?.as_ref());
        Ok(desired.encode_to_vec())
    }

    fn guard(
        &self,
        context: Context<'_>,
        verb: Verb,
        desired: Option<&[u8]>,
        actual: Option<&[u8]>,
    ) -> Result<(), String> {
        let decode = |bytes: Option<&[u8]>| bytes.map(H::Resource::decode).transpose().map_err(|e| e.to_string());
        Hooks::guard(self, context, verb, decode(desired)?.as_ref(), decode(actual)?.as_ref())
    }

    async fn send(
        &self,
        context: Context<'_>,
        verb: Verb,
        call: Call,
        service: &dyn Service,
    ) -> Result<Reply, CallError> {
        Hooks::send(self, context, verb, call, service).await
    }

    fn classify(&self, verb: Verb, error: &CallError, default: ErrorClass) -> ErrorClass {
        Hooks::classify(self, verb, error, default)
    }

    fn health(&self, context: Context<'_>, actual: &[u8], default: Option<Health>) -> Option<Health> {
        Hooks::health(self, context, &H::Resource::decode(actual).ok()?, default)
    }
}
