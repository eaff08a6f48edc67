//! Creating a resource, exactly once, whatever becomes of the reply or of this process.

use std::time::{Duration, Instant};

use krmgen_definition::IdSource;
use krmgen_kind::ResourceName;
use krmgen_kind::call::Code;
use krmgen_kind::hooks::{ErrorClass, Verb};
use prost_reflect::DynamicMessage;

use super::apply::Then;
use super::pass::{Halt, Pass};
use super::status::{now, time_since};
use crate::cloud::{Failure, Inputs, Progress, new_request_id};
use crate::plan::{
    Applied, Blocked, Desired, Intent, Location, Observed, OperationVerb, Reason, Record, assigned_name,
};

/// Said in the Ready condition, which outlives a lost record.
pub const OUTCOME_UNKNOWN: &str = "an earlier create may have succeeded";
/// How long a create with no reply is given to show, if it is synchronous and if it is long-running.
const IN_FLIGHT: [Duration; 2] = [Duration::from_secs(5), Duration::from_secs(30)];

pub fn age(intent: &Intent) -> Duration {
    time_since(&intent.since)
}

impl Pass<'_> {
    /// `applied` holds from the moment that the create may have been sent, and `target` once it has succeeded.
    pub async fn create(
        &mut self,
        desired: &Desired,
        observed: &Observed,
        body: &DynamicMessage,
        applied: Applied,
        target: Applied,
    ) -> Result<Then, Halt> {
        let Some(method) = &self.kind.definition.methods.create else { return Ok(Then::Replan) };
        let location = observed.name.clone().map_or_else(|| desired.location.clone(), Location::of);
        let (before, generation) = (self.record.clone(), self.object.generation());
        let replayed = before.creating.clone().filter(|intent| {
            intent.request_id.is_some() && (location.name.is_none() || intent.generation == generation)
        });
        let intent = replayed.clone().unwrap_or_else(|| Intent {
            request_id: Some(new_request_id()),
            parent: location.parent.as_ref().filter(|_| location.name.is_none()).map(ToString::to_string),
            generation,
            since: now(),
            made: None,
        });
        // The reply to a replay may be that of the first attempt, which sent other secrets.
        let target = if replayed.is_some() { applied.clone() } else { target };
        let name = location.name.as_ref().map(ToString::to_string);
        self.commit(Record { name, creating: Some(intent.clone()), applied, ..Record::default() }).await?;

        self.actual = None;
        self.memory.secrets.clone_from(&desired.secrets);
        let inputs = Inputs { body: Some(body), request_id: intent.request_id.as_deref(), ..Inputs::at(&location) };
        let progress = match self.cloud(Some(desired)).write(Verb::Create, method, inputs).await {
            Ok(progress) => progress,
            Err(failure) => {
                // What is invalid now was invalid when it was first sent.
                let never_valid = failure.error.code == Code::InvalidArgument && self.has_spec_of(&intent);
                if !failure.is_uncertain() {
                    self.irreplaceable = true;
                    self.record = before;
                    if never_valid && self.is_name_lost()? {
                        self.record = Record::default();
                    }
                }
                return Err(failure.into());
            }
        };
        let what = format!("creating {}", location.name.as_ref().map_or("the resource", ResourceName::as_str));
        self.announce(&progress, &what, "create", Vec::new());
        let expired = matches!(progress, Progress::Expired);
        let then = self.advance(OperationVerb::Create, progress, target)?;
        if (location.name.is_none() && self.record.name.is_some()) || self.misnamed().is_some() {
            // Only this reply has the id, so it is stored before anything else can go wrong.
            self.save().await?;
        }
        Ok(if expired { Then::Wait } else { then })
    }

    pub async fn undelete(&mut self, desired: &Desired, observed: &Observed) -> Result<Then, Halt> {
        let method = self.kind.definition.methods.soft_delete.as_ref().and_then(|marker| marker.undelete.as_ref());
        let (Some(method), Some(name)) = (method, &observed.name) else { return Ok(Then::Replan) };
        self.commit(Record { name: Some(name.to_string()), ..self.record.clone() }).await?;
        let (location, request_id) = (Location::of(name.clone()), new_request_id());
        let inputs = Inputs { body: observed.actual.as_ref(), request_id: Some(&request_id), ..Inputs::at(&location) };
        let progress = self.cloud(Some(desired)).write(Verb::Create, method, inputs).await?;
        self.announce(&progress, &format!("undeleting {name}"), "undelete", Vec::new());
        // What the tombstone held proves nothing.
        let mut applied = self.record.applied.clone();
        applied.unreadable.clear();
        self.advance(OperationVerb::Undelete, progress, applied)
    }

    /// A create has succeeded, and its reply calls the resource `stated`.
    pub fn created(&mut self, stated: Option<&str>) {
        self.memory.created_at = Some(Instant::now());
        let Record { name, creating: Some(intent), .. } = &mut self.record else { return };
        let identity = &self.kind.definition.identity;
        if let Some(asked) = name {
            let (Ok(asked), Some(stated)) = (identity.parse(asked), stated) else { return };
            if identity.id == IdSource::Client && !asked.has_id_of(stated) {
                let made = assigned_name(identity, asked.parent().as_ref().map(ResourceName::as_str), stated);
                intent.made = Some(made.map_or_else(|| stated.to_owned(), |made| made.to_string()));
            }
            return;
        }
        let assigned = |stated| assigned_name(identity, intent.parent.as_deref(), stated);
        *name = stated.and_then(assigned).map(|name| name.to_string());
        if name.is_none() {
            // A replay would say no more than this reply did.
            intent.request_id = None;
        }
    }

    /// A replay of a named create would only return the operation that has expired.
    pub fn create_expired(&mut self) {
        if let Record { name: Some(_), creating: Some(intent), .. } = &mut self.record {
            intent.request_id = None;
        }
    }

    pub fn create_operation_failed(&mut self, failure: Failure) -> Halt {
        if self.record.name.is_none() || (failure.class == ErrorClass::Conflict && self.object.external_ref().is_none())
        {
            self.record = Record::default();
        } else {
            // It may have left a broken resource, which is ours to delete.
            self.create_expired();
        }
        failure.into()
    }

    /// Whether a resource that a Get does not find may be one that we have just created.
    pub fn may_yet_appear(&self, just_written: bool) -> bool {
        let grace = Duration::from_secs(self.kind.definition.methods.create_grace_seconds.into());
        let since_intent = self.record.creating.as_ref().filter(|_| self.assigns_ids()).map(age);
        let elapsed = self.memory.created_at.map(|at| at.elapsed()).or(since_intent);
        elapsed.is_some_and(|elapsed| just_written || elapsed < grace.max(IN_FLIGHT[0]))
    }

    /// Whether a create that we have had no answer to may still be under way.
    pub fn may_be_in_flight(&self) -> bool {
        let methods = &self.kind.definition.methods;
        let protocol = &self.kind.definition.protocol;
        let long_running = methods.create.as_ref().is_some_and(|create| protocol.is_long_running(&create.name));
        let patience =
            IN_FLIGHT[usize::from(long_running)].max(Duration::from_secs(methods.create_grace_seconds.into()));
        let unanswered = |intent: &Intent| intent.request_id.is_some() || self.record.name.is_none();
        self.record.creating.as_ref().is_some_and(|intent| unanswered(intent) && age(intent) < patience)
    }

    /// Whether the spec is still the one that was sent. The start of a deletion counts as a generation.
    pub fn has_spec_of(&self, intent: &Intent) -> bool {
        intent.generation + i64::from(self.object.is_deleting()) >= self.object.generation()
    }

    fn assigns_ids(&self) -> bool {
        self.kind.definition.identity.id == IdSource::Server
    }

    /// Whether a create may have made a resource that we cannot name.
    pub fn is_name_lost(&self) -> Result<bool, Blocked> {
        Ok(self.record.creating.is_some() && self.known_name()?.is_none())
    }

    /// The record can be dropped or rolled back while a create is under way. The status then still tells of it.
    pub fn recall_lost_intent(&mut self) {
        self.recall_misnamed();
        let current = self.has_current_record();
        let ready = self.object.ready();
        let under_way = ready["reason"] == Reason::Updating.as_str()
            || ready["message"].as_str().is_some_and(|message| message.contains(OUTCOME_UNKNOWN));
        if self.assigns_ids() && !current && !self.irreplaceable && under_way && self.known_name() == Ok(None) {
            let generation = self.object.observed_generation().unwrap_or_default();
            self.record.creating = Some(Intent { generation, since: now(), ..Intent::default() });
        }
    }

    pub fn intended_parent(&self) -> Option<ResourceName> {
        let parent = self.record.creating.as_ref()?.parent.as_ref()?;
        self.kind.definition.identity.forms.iter().find_map(|form| form.pattern.parent()?.parse(parent).ok())
    }
}
