//! One pass over an owner: its components run, what they dropped is pruned, and its status is written once.

use std::time::Duration;

use kube::runtime::controller::Action;
use serde_json::{Value, json};

use super::cluster::Cluster;
use super::condition::{self, Condition};
use super::converge::Converge;
use super::inventory_store::InventoryStore;
use super::owner::Owner;
use super::prune::{Declared, Leftover, Prune, Why};
use super::{Findings, Outcome, suspend, task};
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
    store: InventoryStore,
    declared: Vec<Declared>,
    rejected: Vec<String>,
    status: Value,
    conditions: Vec<Staged>,
    requeue: Duration,
    failure: Option<Error>,
}

struct Staged {
    name: String,
    reason: Reason,
    message: String,
}

impl<'a> Pass<'a> {
    pub(super) fn new(cluster: &'a Cluster, owner: Owner) -> Self {
        let status = owner.stored["status"].as_object().cloned().unwrap_or_default().into();
        Self {
            cluster,
            store: InventoryStore::read(&owner),
            owner,
            declared: Vec::new(),
            rejected: Vec::new(),
            status,
            conditions: Vec::new(),
            requeue: WHEN_SETTLED,
            failure: None,
        }
    }

    /// Applies or suspends the component, and stages its condition. A failure stops this component only: it becomes
    /// the condition, and [`Self::finish`] returns it.
    pub async fn run(&mut self, component: &Component) -> Outcome {
        let mut findings = Findings::default();
        if let Err(error) = self.take_turns(component, &mut findings).await {
            findings.add(Reason::Error, error.to_string());
            self.failure.get_or_insert(error);
        }
        self.requeue = self.requeue.min(findings.deadline.unwrap_or(WHEN_SETTLED));
        let outcome = findings.into_outcome();
        self.declared.push(Declared::of(component, outcome.reason.is_converged()));
        self.stage(&component.condition, outcome.reason, outcome.message.clone());
        outcome
    }

    /// Says what a component declares without running it, so that the others can be pruned in this pass, and spare
    /// what has moved to it.
    pub fn skip(&mut self, component: &Component) {
        self.store.inventory.enter(component);
        self.declared.push(Declared::of(component, false));
    }

    /// Stages the condition of a component that could not be built, as a failure.
    pub fn reject(&mut self, error: BuildError) {
        self.stage(&error.condition, Reason::Error, error.to_string());
        self.rejected.push(error.condition.clone());
        self.failure.get_or_insert(Cause::Build(error).at(&self.owner.id));
    }

    /// Stages another field of the status. Null, or `None`, removes it.
    pub fn set_status(&mut self, field: &str, value: impl Into<Value>) {
        match value.into() {
            Value::Null => drop(self.status.as_object_mut().map(|status| status.remove(field))),
            value => self.status[field] = value,
        }
    }

    /// **Deletes the children** that converged components no longer declare. Then writes the status if it has changed,
    /// also after a failure. Returns the first failure, or when to come again.
    pub async fn finish(mut self) -> Result<Action, Error> {
        self.prune().await;
        if let Some(version) = self.store.own_version() {
            self.owner.stored["metadata"]["resourceVersion"] = version.clone();
        }
        let written = self.write_status().await.map_err(|cause| cause.at(&self.owner.id));
        match (self.failure, written?) {
            (Some(failure), _) => Err(failure),
            (None, true) => Ok(Action::requeue(self.requeue)),
            (None, false) => Ok(Action::requeue(WHEN_OVERTAKEN)),
        }
    }

    async fn take_turns(&mut self, component: &Component, findings: &mut Findings) -> Result<(), Error> {
        let (cluster, owner, store) = (self.cluster, &self.owner, &mut self.store);
        store.inventory.enter(component);
        let noted = task::note_running(cluster, owner, component, &mut store.inventory).await;
        let saved = store.save(cluster, owner).await;
        if component.suspended {
            // A suspension creates nothing, so it need not wait for the inventory.
            return suspend::run(cluster, owner, component, findings).await.and(saved).and(noted);
        }
        saved.and(noted)?;
        let since = Condition::find(&self.status, &component.condition).converging_since();
        Converge { cluster, owner, component, since }.run(store, findings).await
    }

    async fn prune(&mut self) {
        let (cluster, owner) = (self.cluster, &self.owner);
        let prune = Prune { cluster, owner, declared: &self.declared, rejected: &self.rejected };
        let leftovers = prune.run(&mut self.store).await;
        if let Err(error) = self.store.save(cluster, owner).await {
            self.failure.get_or_insert(error);
        }
        for leftover in leftovers {
            self.report(leftover);
        }
    }

    /// Tells of a dropped child that is still there, in the conditions of the components that had it.
    fn report(&mut self, Leftover { id, components, why }: Leftover) {
        let conditions =
            self.conditions.iter_mut().filter(|it| components.contains(&it.name) && it.reason.is_converged());
        let note = match why {
            Why::Awaits(component) => format!("; {id} is not pruned until a pass also runs or skips {component}"),
            Why::Deleting => {
                self.requeue = self.requeue.min(WHEN_UNSETTLED);
                format!("; {id} is being pruned")
            }
            Why::Overtaken => {
                self.requeue = self.requeue.min(WHEN_OVERTAKEN);
                return;
            }
            Why::Failed(cause) => {
                let error = Cause::Prune { plural: id.object_type.plural.clone(), cause: Box::new(cause) }.at(&id);
                for condition in conditions {
                    condition.reason = Reason::Error;
                    condition.message = error.to_string();
                }
                self.failure.get_or_insert(error);
                return;
            }
        };
        conditions.for_each(|condition| condition.message.push_str(&note));
    }

    fn stage(&mut self, name: &str, reason: Reason, message: String) {
        self.conditions.push(Staged { name: name.to_owned(), reason, message });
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
        for Staged { name, reason, message } in &self.conditions {
            let mut condition = Condition::find(&status, name).next(name, *reason, message);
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
