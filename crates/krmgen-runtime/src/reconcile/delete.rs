//! Deleting an object. It needs only the resource's name: no reference, Secret or valid spec.

use krmgen_kind::ResourceName;
use krmgen_kind::hooks::{Context, ErrorClass, Verb};
use serde_json::json;

use super::apply::Then;
use super::pass::{Halt, Outcome, Pass};
use super::recover::Recovery;
use crate::cloud::{Inputs, Progress, new_request_id, read};
use crate::cluster::crd_type;
use crate::hooks;
use crate::plan::{
    Action, Blocked, Checked, DeletionPolicy, FINALIZER, Location, Mode, ObjectKey, Observed, OperationVerb, Reason,
    is_tombstone,
};

/// The finalizer of Config Connector's deletion defender, whose job falls to us when it is gone.
const DEFENDER: &str = "deletion-defender";
const DELETED: &str = "Successfully deleted";

impl Pass<'_> {
    /// `loaded` says whether the record could be read.
    pub async fn delete(&mut self, loaded: Result<(), Blocked>) -> Result<Outcome, Halt> {
        self.controller.referents.forget(self.key);
        self.is_due(None);
        if self.has_finalizer() {
            let mut retries = 0;
            let message = loop {
                match self.delete_resource(loaded.clone()).await {
                    Ok(Some(message)) => break message,
                    Ok(None) => return Ok(Outcome::Waiting),
                    Err(halt) => halt.wait_out(&mut retries).await?,
                }
            };
            if self.other_finalizers().next().is_some() {
                self.write_status(Reason::Deleted, DELETED).await?;
            }
            self.release().await?;
            self.events.push((Reason::Deleted, message));
        } else {
            self.release().await?;
        }
        Ok(Outcome::Released)
    }

    fn other_finalizers(&self) -> impl Iterator<Item = &str> {
        let ours = [FINALIZER, DEFENDER].map(|name| self.kind.qualified(name));
        self.latest().finalizers().filter(move |finalizer| !ours.iter().any(|ours| ours == finalizer))
    }

    async fn release(&mut self) -> Result<(), Halt> {
        let others: Vec<_> = self.other_finalizers().collect();
        if others.len() < self.latest().finalizers().count() {
            let metadata = json!({"resourceVersion": self.latest().resource_version(), "finalizers": others});
            let mut reply = self.controller.cluster.merge(self.key, &json!({"metadata": metadata})).await?;
            // When the patch ends the object, the reply is the object as it was before.
            reply.0["metadata"]["finalizers"] = metadata["finalizers"].clone();
            self.wrote(reply);
        }
        Ok(())
    }

    /// What to tell once the resource is dealt with. None while the service is at work.
    async fn delete_resource(&mut self, loaded: Result<(), Blocked>) -> Result<Option<String>, Halt> {
        let kept = |why: &str| Ok(Some(format!("{DELETED}; the resource is kept, since {why}")));
        let policy = self.controller.settings.defaults.deletion(self.kind, self.object, self.namespace.as_deref());
        if self.mode == Some(Mode::Observe) {
            return kept("it is only observed");
        } else if policy == Ok(DeletionPolicy::Abandon) {
            return kept("the deletion policy is `abandon`");
        } else if loaded.is_ok() && !self.holds_resource() {
            return Ok(Some(DELETED.into()));
        }
        // The owner may have let go since, and would not expect this object to delete what it abandoned.
        if self.object.ready()["reason"] == Reason::ManagementConflict.as_str() && self.record.creating.is_none() {
            return kept("another object manages it");
        }
        // Deleting a CRD deletes its objects, and only the CRD shows the difference.
        let crd = ObjectKey::new(&crd_type(), None, &self.key.api.crd_name());
        if self.controller.cluster.get_metadata(&crd).await?.is_none_or(|crd| crd.is_deleting()) {
            return kept("the CRD is being deleted");
        }
        loaded?;
        policy?;
        let Some(method) = &self.kind.definition.methods.delete else {
            return kept("the service has no method that deletes it");
        };
        if self.kind.definition.methods.delete_needs_force && !self.object.force_destroy(self.kind)? {
            return kept(&format!("it is destroyed only with the annotation {}", self.kind.qualified("force-destroy")));
        }

        self.known_name()?.map(|name| self.tenant().admit(Some(&name))).transpose()?;
        self.take_turn(None)?;
        let verb = self.record.operation.as_ref().map(|operation| operation.verb);
        let then = match self.follow_operation(None).await {
            // How an earlier create or update ended no longer matters, and its error may echo a Secret.
            Err(Halt::Cloud(_)) if self.record.operation.is_none() && verb != Some(OperationVerb::Delete) => {
                Then::Replan
            }
            followed => followed?,
        };
        if let Some(made) = self.misnamed().filter(|_| self.object.external_ref().is_none()) {
            self.record.name = Some(made.to_owned());
        }
        if then == Then::Wait || (self.is_name_lost()? && !self.find_lost_name().await?) {
            return Ok(None);
        }
        let Some(name) = self.name_to_delete().await? else { return Ok(Some(DELETED.into())) };

        if let Err(owner) = self.claim(&name) {
            return kept(&format!("{owner} manages it"));
        }
        self.record.name = Some(name.to_string());
        let (cloud, spec) = (self.cloud(None), self.object.spec());
        let Some(actual) = read(self.kind, spec, &name, &cloud).await? else {
            return Ok((!self.may_yet_appear(false) && !self.may_be_in_flight()).then(|| DELETED.into()));
        };
        (self.record.creating, self.memory.created_at) = (None, None);
        if is_tombstone(self.kind, &actual) {
            return Ok(Some(DELETED.into()));
        } else if verb == Some(OperationVerb::Delete) && then == Then::ReadBack {
            // The read may lag behind the operation. What is only reset never goes.
            return Ok(self.kind.definition.methods.deletes_by_reset().then(|| DELETED.into()));
        }
        let context = Context::new(Some(&name), spec);
        hooks::guard(self.kind, context, Verb::Delete, None, Some(&actual)).map_err(Blocked::new)?;
        self.object.force_destroy(self.kind)?;

        let (location, request_id) = (Location::of(name), self.memory.delete_id.take().unwrap_or_else(new_request_id));
        let inputs = Inputs { body: Some(&actual), request_id: Some(&request_id), ..Inputs::at(&location) };
        let progress = match cloud.write(Verb::Delete, method, inputs).await {
            Err(failure) if failure.class == ErrorClass::Absent => Progress::Done(None),
            Err(failure) => {
                self.memory.delete_id = failure.is_uncertain().then_some(request_id);
                return Err(failure.into());
            }
            Ok(progress) => progress,
        };
        let then = self.advance(OperationVerb::Delete, progress, self.record.applied.clone())?;
        Ok((then == Then::ReadBack).then(|| DELETED.into()))
    }

    /// Whether the object got as far as a create or an adoption, with us or with another controller.
    fn holds_resource(&self) -> bool {
        self.record.creating.is_some()
            || (!self.record.only_observed(self.object) && (self.known_name() != Ok(None) || self.is_inherited()))
    }

    /// Whether another controller had it Ready, on a CRD that may have no place for the name.
    fn is_inherited(&self) -> bool {
        let ready = self.object.ready();
        let was_ready = ready["status"] == "True" || ready["reason"] == Reason::DeleteFailed.as_str();
        self.record.is_inherited(self.object) || (self.stored.is_none() && was_ready)
    }

    async fn name_to_delete(&self) -> Result<Option<ResourceName>, Halt> {
        let known = self.known_name()?;
        if known.is_some() || !self.is_inherited() {
            return Ok(known);
        }
        let checked = Checked::new(self.kind, self.object)?;
        let snapshot = self.snapshot(checked.name_dependencies()).await?;
        Ok(checked.locate(&snapshot)?.name)
    }

    /// Looks for the resource of a create whose reply was lost. False while that goes on.
    async fn find_lost_name(&mut self) -> Result<bool, Halt> {
        let desired = match self.desire().await {
            // What the spec refers to may have been deleted first.
            Err(Halt::Blocked(_)) if self.can_recover_by_marker() => {
                return Ok(self.recover(None).await? == Recovery::Resolved);
            }
            desired => desired?,
        };
        if let Some(name) = &desired.location.name {
            self.record.name = Some(name.to_string());
            return Ok(true);
        }
        match self.recover(Some(&desired)).await? {
            Recovery::Resolved => Ok(true),
            Recovery::Wait => Ok(false),
            Recovery::Replay => {
                let observed = Observed::default();
                let plan = self.plan(&desired, &observed)?;
                if let Action::Create(body) = &plan.action {
                    self.create(&desired, &observed, body, plan.applied, plan.target).await?;
                }
                Ok(false)
            }
        }
    }
}
