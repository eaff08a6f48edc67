//! One pass over an owner: its components run, and then its status is written once.

use std::time::Duration;

use kube::runtime::controller::Action;
use serde_json::{Value, json};

use super::cluster::Cluster;
use super::condition::{self, Condition};
use super::converge::Converge;
use super::owner::Owner;
use super::{Findings, Outcome, suspend};
use crate::{BuildError, Cause, Component, Error, Reason, patch};

/// How soon the next pass comes, where no watch brings it sooner.
const WHEN_SETTLED: Duration = Duration::from_mins(10);
const WHEN_UNSETTLED: Duration = Duration::from_secs(15);
const WHEN_OVERTAKEN: Duration = Duration::from_millis(250);

const OBSERVED: &str = "observedGeneration";

/// A pass over one owner. Conditions and fields are only staged, until [`Self::finish`] writes them together.
#[must_use = "the status is written by `finish`"]
pub struct Pass<'a> {
    cluster: &'a Cluster,
    owner: Owner,
    status: Value,
    conditions: Vec<Value>,
    requeue: Duration,
    failure: Option<Error>,
}

impl<'a> Pass<'a> {
    pub(super) fn new(cluster: &'a Cluster, owner: Owner) -> Self {
        let status = owner.stored["status"].as_object().cloned().unwrap_or_default().into();
        Self { cluster, owner, status, conditions: Vec::new(), requeue: WHEN_SETTLED, failure: None }
    }

    /// Applies or suspends the component, and stages its condition. A failure stops this component only: it becomes
    /// the condition, and [`Self::finish`] returns it.
    pub async fn run(&mut self, component: &Component) -> Outcome {
        let (cluster, owner, mut findings) = (self.cluster, &self.owner, Findings::default());
        let result = if component.suspended {
            suspend::run(cluster, owner, component, &mut findings).await
        } else {
            let since = Condition::find(&self.status, &component.condition).converging_since();
            Converge { cluster, owner, component, since }.run(&mut findings).await
        };
        if let Err(error) = result {
            findings.add(Reason::Error, error.to_string());
            self.failure.get_or_insert(error);
        }
        self.requeue = self.requeue.min(findings.deadline.unwrap_or(WHEN_SETTLED));
        let outcome = findings.into_outcome();
        self.stage(&component.condition, outcome.reason, &outcome.message);
        outcome
    }

    /// Stages the condition of a component that could not be built, as a failure.
    pub fn reject(&mut self, error: BuildError) {
        self.stage(&error.condition, Reason::Error, &error.to_string());
        self.failure.get_or_insert(Cause::Build(error).at(&self.owner.id));
    }

    /// Stages another field of the status. Null, or `None`, removes it.
    pub fn set_status(&mut self, field: &str, value: impl Into<Value>) {
        match value.into() {
            Value::Null => drop(self.status.as_object_mut().map(|status| status.remove(field))),
            value => self.status[field] = value,
        }
    }

    /// Writes the status if it has changed, also after a failure. Returns the first failure, or when to come again.
    pub async fn finish(mut self) -> Result<Action, Error> {
        let written = self.write_status().await.map_err(|cause| cause.at(&self.owner.id));
        match (self.failure, written?) {
            (Some(failure), _) => Err(failure),
            (None, true) => Ok(Action::requeue(self.requeue)),
            (None, false) => Ok(Action::requeue(WHEN_OVERTAKEN)),
        }
    }

    fn stage(&mut self, name: &str, reason: Reason, message: &str) {
        self.conditions.push(Condition::find(&self.status, name).next(name, reason, message));
        if !reason.is_converged() && reason != Reason::Suspended {
            self.requeue = self.requeue.min(WHEN_UNSETTLED);
        }
    }

    /// False if the owner has changed during the pass, so that the status may be out of date.
    async fn write_status(&mut self) -> Result<bool, Cause> {
        let Owner { id, generation, stored } = &self.owner;
        let schema = self.cluster.schema(&id.object_type).await?;
        let generation_for = |path: &[&str]| generation.filter(|_| schema.as_ref().is_some_and(|it| it.keeps(path)));
        let mut status = self.status.take();
        for mut condition in self.conditions.drain(..) {
            if let Some(generation) = generation_for(&["status", "conditions", OBSERVED]) {
                condition[OBSERVED] = generation.into();
            }
            condition::set(&mut status, condition);
        }
        if let Some(generation) = generation_for(&["status", OBSERVED]) {
            status[OBSERVED] = generation.into();
        }
        // The API server would drop an undeclared field in silence, and every pass would write it again.
        let mut staged = json!({"status": status});
        self.cluster.trim(&id.object_type, &mut staged).await?;
        if staged["status"] == stored["status"] {
            return Ok(true);
        }
        self.cluster.patch_status(id, stored, patch::merge_patch(&stored["status"], &staged["status"])).await
    }
}
