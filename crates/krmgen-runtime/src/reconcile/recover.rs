//! Finding a resource whose id the service chose, after a lost reply or with no memory of it at all.

use std::time::Duration;

use krmgen_definition::Input;
use krmgen_kind::ResourceName;

use super::create::{OUTCOME_UNKNOWN, age};
use super::pass::{Halt, Pass};
use super::status::now;
use crate::cloud::{either, search};
use crate::plan::{Blocked, Desired, Intent, Record, marker_for};

/// How long services promise to recognise a request id.
pub const REQUEST_ID_LIFE: Duration = Duration::from_hours(1);
/// Said in the Ready condition before the name of the resource, so that both outlive a lost record.
const MISNAMED: &str = "the service ignored the id that it was given, and created ";

/// What has come of looking for a resource whose id we never learnt.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Recovery {
    /// The record has its name now, or no intent any more.
    Resolved,
    /// The same create, under the same request id, will give the name.
    Replay,
    Wait,
}

impl Pass<'_> {
    /// The resource of an object that has no name for one, as after a rebuild of the cluster.
    pub async fn find_earlier(&self, desired: &Desired) -> Result<Option<ResourceName>, Halt> {
        if desired.location.name.is_some() || self.record.creating.is_some() {
            return Ok(None);
        }
        let (parent, cloud) = (desired.location.parent.as_ref(), self.cloud(Some(desired)));
        Ok(search(self.kind, self.object, Some(desired), parent, &cloud).await?.choose(self.kind)?)
    }

    /// Whether the resource of a lost create can be found with no valid spec.
    pub fn can_recover_by_marker(&self) -> bool {
        marker_for(self.kind, self.object).is_some() && self.intended_parent().is_some()
    }

    /// Finds out what became of a create with a server-assigned id, or says why that cannot be known.
    pub async fn recover(&mut self, desired: Option<&Desired>) -> Result<Recovery, Halt> {
        let definition = &self.kind.definition;
        let Some(intent) = self.record.creating.clone() else { return Ok(Recovery::Resolved) };
        let wanted_parent = desired.map(|desired| desired.location.parent.clone());
        let parent = self.intended_parent().or_else(|| wanted_parent.clone().flatten());
        let found = search(self.kind, self.object, desired, parent.as_ref(), &self.cloud(desired)).await?;

        // After an edit, the key may be that of a resource which is not ours.
        let key_holds = definition.methods.list.is_some()
            && !definition.identity.unique_key.is_empty()
            && self.has_spec_of(&intent);
        let would_show = key_holds || marker_for(self.kind, self.object).is_some();
        let can_replay =
            definition.methods.create.as_ref().is_some_and(|create| create.field_for(&Input::RequestId).is_some())
                && intent.request_id.is_some()
                && wanted_parent == Some(parent)
                && age(&intent) < REQUEST_ID_LIFE;
        match found.best() {
            [only] if key_holds || !found.marked.is_empty() => {
                self.record.name = Some(only.to_string());
                Ok(Recovery::Resolved)
            }
            _ if can_replay => Ok(Recovery::Replay),
            [] if would_show && self.may_be_in_flight() => Ok(Recovery::Wait),
            [] if would_show => {
                self.record = Record::default();
                Ok(Recovery::Resolved)
            }
            candidates => {
                let listed =
                    if candidates.is_empty() { String::new() } else { format!(" (it may be {})", either(candidates)) };
                Err(Blocked::new(format!(
                    "{OUTCOME_UNKNOWN}, and the id that the service assigned is not known{listed}. If the resource \
                     exists, put its id in spec.{}. If not, set the annotation {} to `abandon`, delete this object \
                     and create it again",
                    self.id_field(),
                    self.kind.qualified("deletion-policy")
                ))
                .into())
            }
        }
    }

    /// The resource that our create made, if the service gave it another id than it was asked to.
    pub fn misnamed(&self) -> Option<&str> {
        self.record.creating.as_ref()?.made.as_deref()
    }

    /// Another create would only make one more. The way on is a spec that names the resource.
    pub fn check_misnamed(&mut self, desired: &Desired) -> Result<(), Blocked> {
        let Some(made) = self.misnamed() else { return Ok(()) };
        if desired.location.name.as_ref().is_some_and(|name| name.as_str() == made) {
            self.record.name = Some(made.to_owned());
            self.record.creating.iter_mut().for_each(|intent| intent.made = None);
            return Ok(());
        }
        Err(Blocked::new(format!(
            "{MISNAMED}{made} instead; put that id in spec.{}, and have the kind's resource.yaml say that the service \
             assigns ids",
            self.id_field()
        )))
    }

    /// The record can be dropped or rolled back. The status then still names a misnamed resource.
    pub fn recall_misnamed(&mut self) {
        if self.has_current_record() || self.irreplaceable {
            return;
        }
        let told = self.object.ready()["message"].as_str().and_then(|message| message.split_once(MISNAMED));
        if let Some((made, _)) = told.and_then(|(_, rest)| rest.split_once(' ')) {
            let (made, generation) = (Some(made.to_owned()), self.object.generation());
            self.record.creating = Some(Intent { made, generation, since: now(), ..Intent::default() });
        }
    }

    fn id_field(&self) -> &str {
        self.kind.definition.identity.id_field.as_deref().unwrap_or("resourceID")
    }
}
