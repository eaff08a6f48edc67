//! What a pass must be granted before it calls a service: its turn, the resource, and leave to adopt it.

use krmgen_kind::ResourceName;

use super::pass::{Halt, Pass};
use crate::cloud::transport::{Clients, Urgency};
use crate::plan::{ObjectKey, Observed};
use crate::policy::{Resource, Tenant, is_adoption};

impl<'a> Pass<'a> {
    /// With the identity and the confinement of the object's namespace.
    pub fn clients(&self) -> &'a Clients {
        self.controller.clients.of(self.key.namespace.as_deref())
    }

    pub fn tenant(&self) -> &'a Tenant {
        self.clients().tenant()
    }

    /// Puts the pass off while its project is over budget. `wanted` is where the spec puts the resource.
    pub fn take_turn(&self, wanted: Option<&ResourceName>) -> Result<(), Halt> {
        let known = self.known_name()?.or_else(|| self.intended_parent());
        let is_new = self.edited || self.object.observed_generation() != Some(self.object.generation());
        let urgency = if is_new || self.record.operation.is_some() { Urgency::Change } else { Urgency::Routine };
        self.clients().admit(&self.kind.definition.endpoint, known.as_ref().or(wanted), urgency).map_err(Halt::Deferred)
    }

    /// Makes the resource this object's, or gives the object that has it.
    pub fn claim(&mut self, name: &ResourceName) -> Result<(), ObjectKey> {
        self.controller.claims.take(self.key, Resource::new(self.kind, name.as_str()), &mut self.memory.reservation)
    }

    /// Fails if the resource is another's work, and the policy is not to adopt it.
    pub async fn allow_adoption(&self, known: Option<&ResourceName>, observed: &Observed) -> Result<(), Halt> {
        let adopted =
            observed.actual.is_some() && is_adoption(self.latest(), known, &self.record, self.stored.is_some());
        let Some(name) = observed.name.as_ref().filter(|_| adopted) else { return Ok(()) };
        let namespace = match &self.key.namespace {
            Some(namespace) => self.controller.read_namespace(namespace).await?,
            None => None,
        };
        Ok(self.controller.settings.defaults.allow_adoption(self.kind, self.object, namespace.as_deref(), name)?)
    }
}
