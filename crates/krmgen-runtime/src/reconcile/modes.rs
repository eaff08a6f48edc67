//! The passes that write nothing to the service: over an object that is observed, paused, or another controller's.

use serde_json::json;

use super::apply::Then;
use super::pass::{Halt, Outcome, Pass};
use super::update::name_paths;
use crate::cloud::observe;
use crate::plan::{Action, Cause, Difference, FINALIZER, RECORD_ANNOTATION};

/// The generation in the record of an object that we have handed back. No object has it.
const HANDED_BACK: i64 = 0;

/// How an observed resource differs from its spec.
pub struct Drift {
    pub summary: String,
    pub differences: Vec<Difference>,
}

impl Pass<'_> {
    pub async fn observe(&mut self) -> Result<Outcome, Halt> {
        let desired = self.desire().await;
        if !self.is_due(desired.as_ref().ok()) {
            return Ok(Outcome::NotDue);
        }
        let desired = desired?;
        self.take_turn(desired.location.scope())?;
        if self.follow_operation(Some(&desired)).await? == Then::Wait {
            return Ok(Outcome::Waiting);
        }
        let tied = match self.known_name()? {
            None => self.find_earlier(&desired).await?,
            known => known,
        };
        let observed = observe(self.kind, &desired, tied.as_ref(), &self.cloud(Some(&desired))).await?;
        self.saw(&observed);

        let only = |summary: String| Some(Drift { summary, differences: Vec::new() });
        self.drift = match self.plan(&desired, &observed).map(|plan| plan.action) {
            Ok(Action::Nothing) => None,
            Ok(Action::Update(mut update)) if observed.actual.is_some() => {
                // What cannot be read has not drifted, unless we are the ones who sent it.
                update.differences.retain(|difference| difference.cause != Cause::Unproven || self.has_finalizer());
                let summary = format!("The resource differs in {}", name_paths(&update.differences));
                (!update.differences.is_empty()).then_some(Drift { summary, differences: update.differences })
            }
            Ok(_) => {
                only(format!("{} does not exist", observed.name.as_ref().map_or("The resource", |it| it.as_str())))
            }
            Err(blocked) => only(blocked.message),
        };
        self.publish_outputs(&desired).await?;
        if self.drift.is_none() {
            return Ok(Outcome::UpToDate);
        }
        self.count_drift();
        Ok(Outcome::Drifted)
    }

    /// Whether handing the object back now would orphan its resource, or leave the id of a new one unknown.
    pub fn has_work_to_finish(&self) -> bool {
        self.was_ours() && (self.record.operation.is_some() || (self.object.is_deleting() && self.has_finalizer()))
    }

    fn was_ours(&self) -> bool {
        self.stored.as_ref().is_some_and(|(_, generation)| *generation != HANDED_BACK)
    }

    /// An object that was ours loses our finalizer, once: the legacy controller may use the same one.
    pub async fn stand_aside(&mut self) -> Result<Outcome, Halt> {
        self.controller.referents.forget(self.key);
        if self.was_ours() {
            let ours = self.kind.qualified(FINALIZER);
            let record = self.record.encode(self.object.uid(), HANDED_BACK);
            let metadata = json!({
                "resourceVersion": self.object.resource_version(),
                "finalizers": self.object.finalizers().filter(|finalizer| *finalizer != ours).collect::<Vec<_>>(),
                "annotations": {self.kind.qualified(RECORD_ANNOTATION): record},
            });
            let reply = self.controller.cluster.merge(self.key, &json!({"metadata": metadata})).await?;
            self.wrote(reply);
            self.irreplaceable = false;
            tracing::info!("handed back to the legacy controller");
        }
        Ok(Outcome::LeftAlone)
    }
}
