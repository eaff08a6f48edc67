//! One pass over one object: find what is asked for, have the resource converge if that is due, and report.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::FutureExt;

use super::converge::Convergence;
use super::issued::Keeper;
use super::memory::Memory;
use super::queue::Priority;
use super::report::Report;
use super::schedule::{Pace, Schedule};
use super::shared::Shared;
use super::status::Verdict;
use super::surroundings::Neighbours;
use super::verdict::{self, DELETED, Outcome};
use super::writer::Writer;
use super::{abandoned, admission, events, findings, journal, outputs};
use crate::catalog::LoadedKind;
use crate::cloud::Freshness;
use crate::cloud::transport::{Clients, Ticket};
use crate::inquiry::{Backend, Inquiry, ReconcileError, Remote, STATUS_RECORD};
use crate::k8s::{ClusterError, Object, ObjectKey, Schema};
use crate::lifecycle::{Binding, Ending, Fate, Policy};
use crate::plan::{Blocked, Difference, Mode, Reason, has_outputs};
use crate::policy::{ModeSetting, Resource, check_namespace};
use crate::telemetry::metrics;

/// Returns when the object is next due.
pub async fn run(
    shared: &Shared,
    (kind, key, object): (&LoadedKind, &ObjectKey, &Object),
    memory: &mut Memory,
    (priority, ticket): (Priority, Option<Ticket>),
) -> Option<(Duration, Priority)> {
    // A retry within the pass keeps a failure off the object. It is wasted once a failure shows.
    let is_failing =
        object.is_observed() && matches!(Reason::of(object), Some(Reason::UpdateFailed | Reason::DeleteFailed));
    let (started, terms) = (Instant::now(), shared.terms_for(key));
    let (clients, cannot_call) = match shared.clients_for(key, &terms) {
        Ok(clients) => (clients.retrying(!is_failing), None),
        Err(blocked) => (shared.callers.closed(key.namespace.as_deref()), Some(blocked)),
    };
    let schedule = Schedule { shared, kind, key, object, began: started, priority, caller: terms.caller.as_ref().ok() };
    let mut pass = Pass::new(schedule, &clients, memory);
    (pass.paused_by, pass.cannot_call, pass.ticket) = (terms.paused_by, cannot_call, ticket);
    // Each stage is boxed, so that a pass which waits for a service holds the memory of that stage alone.
    let result = pass.act_and_report().await;
    let next = Box::pin(pass.finish(&result)).await;
    if !matches!(result, Ok(Outcome::NotDue | Outcome::LeftAlone) | Err(ReconcileError::Deferred(_))) {
        metrics::pass_took(&key.api.kind, started.elapsed());
    }
    if let Some(journal) = &shared.settings.journal
        && let Some(event) = journal::event_for(&result, object.generation())
    {
        journal.record(key, event);
    }
    match result {
        Ok(Outcome::NotDue) => tracing::trace!("pass not due"),
        Err(ReconcileError::Deferred(wait)) => tracing::debug!(?wait, "pass put off"),
        Ok(outcome) => tracing::debug!(generation = object.generation(), ?outcome, "pass finished"),
        Err(error) => tracing::debug!(generation = object.generation(), %error, "pass finished"),
    }
    next
}

/// Turns a panic into a failure of this object, and so keeps what the pass has learnt.
async fn contained<T>(step: impl Future<Output = Result<T, ReconcileError>>) -> Result<T, ReconcileError> {
    AssertUnwindSafe(step).catch_unwind().await.unwrap_or(Err(ReconcileError::Panicked))
}

struct Pass<'a> {
    shared: &'a Shared,
    remote: Remote<'a>,
    schedule: Schedule<'a>,
    /// What Config Connector's configuration says of the namespace.
    paused_by: Option<&'static str>,
    cannot_call: Option<Blocked>,
    around: Neighbours<'a>,
    writer: Writer<'a>,
    inquiry: Inquiry<'a>,
    memory: &'a mut Memory,
    schema: Arc<Schema>,
    /// None while it is not known.
    mode: Option<ModeSetting>,
    drift: Vec<Difference>,
    pace: Pace,
    /// Whether the object, or what it depends on, changed since the last pass of this process.
    is_edited: bool,
    ticket: Option<Ticket>,
}

impl<'a> Pass<'a> {
    fn new(schedule: Schedule<'a>, clients: &'a Clients, memory: &'a mut Memory) -> Box<Self> {
        let Schedule { shared, kind, key, object, .. } = schedule;
        let remote = Remote { clients, documents: &shared.documents };
        let backend = (Backend::Service(remote), &**shared.settings.tenants.of(key.namespace.as_deref()));
        let remembered = memory.ledger(object.status()[STATUS_RECORD].as_str());
        let mut inquiry = Inquiry::new(kind, object, backend, remembered.as_ref(), shared.clock);
        inquiry.freshness = Freshness::from_now();
        inquiry.updates = memory.updates.take().map(|updates| *updates).unwrap_or_default();
        let reservations = Some(std::mem::take(&mut memory.reservations));
        Box::new(Self {
            shared,
            remote,
            schedule,
            paused_by: None,
            cannot_call: None,
            around: Neighbours { shared, kind, key, object, namespace: None, reservations },
            writer: Writer::new(shared, kind, key, object),
            inquiry,
            memory,
            schema: Arc::default(),
            mode: None,
            drift: Vec::new(),
            pace: Pace::Usual,
            is_edited: false,
            ticket: None,
        })
    }

    async fn act_and_report(&mut self) -> Result<Outcome, ReconcileError> {
        self.schema = Box::pin(self.shared.schemas.of(&self.shared.cluster, &self.around.key.api)).await?;
        let result = match Box::pin(self.read_namespace()).await {
            // It may be a legacy controller's, which only its namespace could tell.
            Err(error) if self.inquiry.kind.definition.legacy_controller.is_some() => return Err(error.into()),
            Err(error) => Err(error.into()),
            Ok(()) if self.is_legacy() && !self.has_work_to_finish() => return Box::pin(self.stand_aside()).await,
            Ok(()) => contained(Box::pin(self.act())).await,
        };
        // The calls are over, and the next object's need not wait for the API server.
        self.ticket = None;
        let result = self.excuse_throttling(result);
        match &result {
            Ok(Outcome::NotDue | Outcome::Released) | Err(ReconcileError::Deferred(_)) => return result,
            Err(error) if error.is_outdated() => return result,
            _ => {}
        }
        match contained(Box::pin(self.conclude(result.as_ref()))).await {
            Err(panicked @ ReconcileError::Panicked) => {
                Box::pin(self.conclude(Err(&panicked))).await.and(Err(panicked))
            }
            Err(error) if error.is_outdated() => Err(error),
            reported => result.and_then(|outcome| reported.map(|()| outcome)),
        }
    }

    async fn read_namespace(&mut self) -> Result<(), ClusterError> {
        let Some(name) = &self.around.key.namespace else { return Ok(()) };
        self.around.namespace = self.shared.namespaces.get(name).await?;
        // What follows from a stale deletion policy or mode cannot be undone.
        if self.inquiry.object.is_deleting() && self.writer.has_finalizer() {
            self.around.namespace = self.shared.namespaces.read(name).await?;
        }
        Ok(())
    }

    fn is_legacy(&self) -> bool {
        let Neighbours { kind, object, namespace, .. } = &self.around;
        self.shared.settings.routing.legacy_controller(kind, object, namespace.as_deref()).is_some()
    }

    /// Whether handing the object back now would orphan its resource, or leave the id of a new one unknown.
    fn has_work_to_finish(&self) -> bool {
        let (ledger, is_deleting) = (&self.inquiry.ledger, self.inquiry.object.is_deleting());
        ledger.was_ours() && (ledger.binding.operation().is_some() || (is_deleting && self.writer.has_finalizer()))
    }

    async fn stand_aside(&mut self) -> Result<Outcome, ReconcileError> {
        self.shared.referents.forget(self.around.key);
        if self.inquiry.ledger.was_ours() {
            self.writer.hand_back(&mut self.inquiry.ledger).await?;
            tracing::info!("handed back to the legacy controller");
        }
        Ok(Outcome::LeftAlone)
    }

    async fn act(&mut self) -> Result<Outcome, ReconcileError> {
        let Neighbours { kind, object, .. } = self.around;
        let (defaults, namespace) = (self.shared.settings.defaults, self.around.namespace.as_deref());
        let mode = self.mode.insert(defaults.mode(kind, object, namespace, self.paused_by)?).mode;
        match mode {
            Mode::Pause => return Ok(Outcome::Paused),
            _ if object.is_deleting() => return Box::pin(self.delete(mode)).await,
            Mode::Observe => self.inquiry.only_observe(),
            Mode::Manage | Mode::Approve => self.inquiry.replacement = defaults.replacement(kind, object, namespace),
        }
        self.cannot_call.take().map_or(Ok(()), Err)?;
        check_namespace(kind, self.around.namespace.as_deref())?;
        Box::pin(self.inquiry.resolve(&mut self.around)).await?;
        self.note_wanted();
        let is_new = self.memory.is_new();
        self.note_edit();
        if !self.schedule.is_due(self.memory, &self.inquiry, mode, is_new) {
            return Ok(Outcome::NotDue);
        }
        if self.inquiry.desired.is_some() || self.inquiry.ledger.binding.operation().is_some() {
            self.take_turn()?;
        }
        let converged = self.converge(mode).await;
        self.note_wanted();
        let ending = match converged? {
            Ok(ending) => ending,
            Err(unfinished) => return Ok(unfinished),
        };
        if mode == Mode::Observe && has_outputs(kind, object) {
            self.around.require_listed(|other| other.service() == kind.service())?;
        }
        if let Some(keeper) = self.keeper().filter(|_| mode.manages()) {
            Box::pin(keeper.verify(&mut self.inquiry)).await?;
        }
        Box::pin(outputs::publish(self.shared, self.around.key, &mut self.inquiry, mode)).await?;
        Ok(match (ending, findings::drift(&self.inquiry, self.writer.has_finalizer())) {
            (Ending::Synced { duplicates }, _) if !duplicates.is_empty() => Outcome::Duplicated(duplicates),
            (Ending::Compared, Some(drift)) => {
                if self.is_routine() {
                    metrics::drifted(&kind.definition.kind);
                }
                self.drift = drift.differences;
                Outcome::Drifted(drift.summary)
            }
            _ => Outcome::UpToDate,
        })
    }

    /// An object with no resource yet still holds up the deletion of the one that it names.
    fn note_wanted(&self) {
        let Neighbours { kind, key, .. } = self.around;
        if self.inquiry.ledger.binding.name().is_none() && self.shared.store.is_untied(key) {
            let wanted = self.inquiry.desired.as_ref().map(|desired| {
                let names = desired.location.name.iter().map(ToString::to_string).chain(self.inquiry.alias());
                names.map(|name| Resource::new(kind, &name)).collect()
            });
            self.shared.holders.located(key, wanted);
        }
    }

    fn note_edit(&mut self) {
        self.is_edited = self.memory.asked_for(self.schedule.fingerprint(self.inquiry.desired.as_ref()));
        if self.is_edited {
            self.inquiry.updates.start_afresh();
        }
        self.is_edited |= std::mem::take(&mut self.memory.is_edited);
    }

    /// Needs only the resource's name: no reference, Secret or valid spec.
    async fn delete(&mut self, mode: Mode) -> Result<Outcome, ReconcileError> {
        let Neighbours { kind, key, object, .. } = self.around;
        self.shared.referents.forget(key);
        self.note_edit();
        if !self.writer.has_finalizer() {
            return Ok(self.writer.release().await.map(|()| Outcome::Released)?);
        }
        let (removal, mistake) =
            self.shared.settings.defaults.removal(kind, object, self.around.namespace.as_deref(), mode);
        self.inquiry.delete(removal, mistake);
        if removal.policy != Policy::Abandon {
            self.cannot_call.take().filter(|_| !removal.only_observed).map_or(Ok(()), Err)?;
            self.take_turn()?;
        }
        let fate = match self.converge(mode).await? {
            Ok(Ending::Released(fate)) => fate,
            Ok(_) => Fate::NeverHad,
            Err(unfinished) => return Ok(unfinished),
        };
        if let Some(keeper) = self.keeper().filter(|_| matches!(fate, Fate::Kept(_))) {
            keeper.leave().await?;
        }
        if abandoned::needs_note(&self.inquiry, &fate) {
            abandoned::note(self.shared, key).await?;
        }
        if !self.writer.other_finalizers().is_empty() {
            let found = self.report().bare(Verdict::new(Reason::Deleted, DELETED));
            self.report().write_status(found).await?;
        }
        self.writer.release().await?;
        self.inquiry.events.extend(verdict::farewell(kind, fate, self.inquiry.ledger.binding.name()));
        Ok(Outcome::Released)
    }

    fn take_turn(&mut self) -> Result<(), ReconcileError> {
        let entered =
            admission::enter(&self.schedule, (&mut self.inquiry, self.remote), self.is_edited, self.ticket.take());
        self.memory.is_edited = self.is_edited && entered.is_err();
        self.ticket = Some(entered?);
        Ok(())
    }

    /// Being too quick is no failure. Status tells of it only where it has to be written anyway.
    fn excuse_throttling(&mut self, result: Result<Outcome, ReconcileError>) -> Result<Outcome, ReconcileError> {
        let hint = match &result {
            Err(ReconcileError::Deferred(_)) => return result,
            Err(ReconcileError::Cloud(failure)) => admission::throttled(failure, self.memory, self.remote.clients),
            _ => None,
        };
        self.memory.throttled = if hint.is_some() { self.memory.throttled.saturating_add(1) } else { 0 };
        match hint {
            None => result,
            Some(hint) if self.is_edited || self.inquiry.ledger.is_unsaved() || !self.inquiry.object.is_observed() => {
                Ok(Outcome::Throttled(hint))
            }
            hint => Err(ReconcileError::Deferred(hint)),
        }
    }

    async fn converge(&mut self, mode: Mode) -> Result<Result<Ending, Outcome>, ReconcileError> {
        let is_routine = self.is_routine();
        let Self { inquiry, writer, memory, schema, mode: setting, around, remote, .. } = self;
        let report = Report { inquiry, writer, memory, schema, mode: setting.as_ref() };
        Convergence { report, around, remote: *remote, is_routine }.run(mode).await
    }

    fn keeper(&self) -> Option<Keeper<'a>> {
        Keeper::of(&self.shared.cluster, self.around.key, &self.inquiry)
    }

    /// Whether nothing has been asked for since the resource was last as desired. What differs is then drift.
    fn is_routine(&self) -> bool {
        let is_resync = self.schedule.priority == Priority::Resync && !self.is_edited && self.memory.change.is_none();
        is_resync && self.inquiry.object.is_settled()
    }

    fn report(&mut self) -> Report<'_, 'a> {
        let Self { inquiry, writer, memory, schema, mode, .. } = self;
        Report { inquiry, writer, memory, schema, mode: mode.as_ref() }
    }

    async fn conclude(&mut self, result: Result<&Outcome, &ReconcileError>) -> Result<(), ReconcileError> {
        match (result, self.mode.clone()) {
            (Ok(Outcome::Paused), Some(setting)) => return self.report().pause(&setting).await,
            // The deletion has not begun, and what Ready says now decides whether there is anything to delete.
            (Err(error), None) if self.inquiry.object.is_deleting() => {
                let Verdict { reason, message, .. } = verdict::failed(error, true);
                self.inquiry.events.extend((self.memory.failures == 0).then_some((reason, message)));
                return Ok(());
            }
            _ => {}
        }
        let (drift, is_edited) = (std::mem::take(&mut self.drift), self.is_edited);
        let found = self.report().findings(result, drift);
        self.pace = Pace::of(found.reading.as_ref().and_then(|reading| reading.checkup.as_ref()));
        self.report().conclude(found, is_edited, result.is_err()).await
    }

    /// Tells what happened, keeps what the next pass needs, and returns when that is due.
    async fn finish(mut self: Box<Self>, result: &Result<Outcome, ReconcileError>) -> Option<(Duration, Priority)> {
        let Neighbours { kind, key, object, .. } = self.around;
        events::publish(self.shared, key, object, std::mem::take(&mut self.inquiry.events)).await;
        match result {
            Err(error) if error.is_outdated() => self.shared.refresh(kind, key).await,
            Err(ReconcileError::Cluster(error)) => tracing::warn!("{error}"),
            _ => {}
        }
        let next = if matches!(result, Ok(Outcome::UpToDate | Outcome::Drifted(_))) && self.is_legacy() {
            Some((Duration::ZERO, Priority::Retry))
        } else {
            self.schedule.next(self.memory, &self.inquiry, (self.mode.map(|setting| setting.mode), self.pace), result)
        };
        let Inquiry { ledger, updates, .. } = self.inquiry;
        if kind.definition.policy().is_some() {
            self.shared.grants.release(key);
        }
        // Until the object holds its claim for good, the process holds it.
        if ledger.is_unsaved() || matches!(ledger.binding, Binding::Creating(_)) {
            let claimed: Vec<_> = ledger.binding.claims().map(|name| Resource::new(kind, name)).collect();
            let held = self.around.reservations.into_iter().flatten();
            self.memory.reservations = held.filter(|reservation| claimed.contains(reservation.resource())).collect();
            self.memory.reservations.shrink_to_fit();
        }
        self.memory.updates = (!updates.is_empty()).then(|| updates.into());
        self.memory.keep_ledger(ledger.close(), self.writer.latest().status()[STATUS_RECORD].as_str());
        next
    }
}
