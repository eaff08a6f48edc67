//! The loop that asks the lifecycle what comes next, and finds out what it wants to know.

use krmgen_kind::ResourceName;
use krmgen_kind::hooks::{Context, Verb as HookVerb};

use super::error::ReconcileError;
use super::evidence;
use super::history::history;
use super::iam::{self, Reading};
use super::messages::{Mistakes, explain};
use super::progress::outcome;
use super::reader::{Backend, Reads, Surroundings};
use super::replacement::successor;
use super::updates::Updates;
use crate::catalog::LoadedKind;
use crate::clock::Clock;
use crate::cloud::{Failure, Freshness, Progress, new_request_id};
use crate::config_connector::check_lease;
use crate::hooks;
use crate::iam::{Change, Entry};
use crate::k8s::Object;
use crate::lifecycle::{
    self, Binding, Consent, Contents, Creating, Ending, Goal, Ledger, Name, Need, Now, Operation, Outcome, Poll,
    Question, Read, Remembered, Removal, Resource, Seen, Spec, Step, Target, Traits, Verb, Wait, Wish, Write,
};
use crate::plan::{
    Action, Annotations, Blocked, Checked, Desired, History, Links, Location, Observed, Plan, Reason, Secrets, Stated,
    plan, revision,
};
use crate::policy::Tenant;

/// Where an inquiry stops.
pub enum Turn {
    Write(Write),
    Wait(Wait),
    /// The last write failed, or its operation did.
    Failed(Failure),
    Done(Ending),
}

pub struct Inquiry<'a> {
    pub kind: &'a LoadedKind,
    pub object: &'a Object,
    pub ledger: Ledger,
    pub updates: Updates,
    /// None until the spec is resolved, and if it cannot be.
    pub desired: Option<Desired>,
    /// The last read, and its plan unless that is blocked.
    pub observed: Observed,
    pub plan: Option<Plan>,
    /// For the IAM kinds, what that plan or the deletion does to the policy.
    pub changes: Vec<Change>,
    pub revoked: Vec<Entry>,
    /// The terms of a deletion, if the object lets its resource be replaced.
    pub replacement: Option<Removal>,
    /// For a part, which reads of its document will do.
    pub freshness: Freshness,
    pub events: Vec<(Reason, String)>,
    pub clock: Clock,
    /// Waits are measured up to here, since a read says nothing of the time after it began.
    started: Now,
    backend: Backend<'a>,
    tenant: &'a Tenant,
    traits: Traits,
    goal: Goal,
    seen: Seen,
    mistakes: Mistakes,
    failure: Option<Failure>,
    /// The record's contents as they were before the write that is being sent.
    before: Option<Contents>,
    just_written: bool,
}

impl<'a> Inquiry<'a> {
    /// It manages the resource, unless it is told otherwise.
    pub fn new(
        kind: &'a LoadedKind,
        object: &'a Object,
        (backend, tenant): (Backend<'a>, &'a Tenant),
        remembered: Option<&Remembered>,
        clock: Clock,
    ) -> Self {
        let traits = evidence::traits(kind, object, backend.call_timeout());
        let (ledger, record) = match evidence::open(kind, object, remembered, &traits, clock()) {
            Ok(ledger) => (ledger, None),
            Err(mistake) => (Ledger::unreadable(&traits, clock()), Some(mistake)),
        };
        Self {
            kind,
            object,
            ledger,
            updates: Updates::default(),
            desired: None,
            observed: Observed::default(),
            plan: None,
            changes: Vec::new(),
            revoked: Vec::new(),
            replacement: None,
            freshness: Freshness::ANY,
            events: Vec::new(),
            clock,
            started: clock(),
            backend,
            tenant,
            traits,
            goal: Goal { generation: object.generation() - i64::from(object.is_deleting()), wish: Wish::Manage },
            seen: Seen::default(),
            mistakes: Mistakes { record, ..Mistakes::default() },
            failure: None,
            before: None,
            just_written: false,
        }
    }

    pub fn only_observe(&mut self) {
        self.goal.wish = Wish::Observe;
    }

    /// `mistake` says what is wrong with a deletion policy that is misspelt.
    pub fn delete(&mut self, removal: Removal, mistake: Option<Blocked>) {
        self.goal.wish = Wish::Delete(removal);
        self.mistakes.deletion_policy = mistake;
    }

    /// Whether its deletion takes all that is in the resource too.
    pub fn is_forced(&self) -> bool {
        matches!(self.goal.wish, Wish::Delete(Removal { force: true, .. }))
    }

    /// Why the last read has no plan, or needs a replacement.
    pub fn blocked_plan(&self) -> Option<&Blocked> {
        self.mistakes.plan.as_ref()
    }

    /// The name of the resource that was last read, if the service spells its project differently.
    pub fn alias(&self) -> Option<Name> {
        self.reads().describe(&self.observed)?.alias
    }

    /// The name in the binding, or else the parent under which its create was sent.
    pub fn scope(&self) -> Option<ResourceName> {
        match &self.ledger.binding {
            Binding::Creating(Creating { parent: Some(parent), name: None, .. }) => self.parse_parent(parent),
            binding => self.parse(binding.name()?).ok(),
        }
    }

    pub fn parse(&self, name: &str) -> Result<ResourceName, Blocked> {
        Ok(self.kind.definition.identity.parse(name)?)
    }

    fn parse_parent(&self, parent: &str) -> Option<ResourceName> {
        self.kind.definition.identity.forms.iter().find_map(|form| form.pattern.parent()?.parse(parent).ok())
    }

    pub fn reads(&self) -> Reads<'_> {
        let (desired, secrets) = (self.desired.as_ref(), &self.updates.secrets);
        Reads {
            backend: self.backend,
            kind: self.kind,
            object: self.object,
            desired,
            secrets,
            freshness: self.freshness,
        }
    }

    /// Goes on until there is something to write, or nothing more to do.
    pub async fn advance(&mut self, around: &mut dyn Surroundings) -> Result<Turn, ReconcileError> {
        loop {
            match lifecycle::next(&self.ledger.binding, &self.traits, &self.goal, &self.seen, self.started) {
                Step::Ask(question) => self.answer(question, around).await?,
                Step::Become(binding) => self.rebind(binding),
                Step::Write(write) => {
                    match write.verb() {
                        Verb::Update => self.accept_plan(),
                        Verb::Delete => self.check_deletion()?,
                        Verb::Create | Verb::Undelete => {}
                    }
                    return Ok(Turn::Write(write));
                }
                Step::Wait(wait) => return Ok(Turn::Wait(wait)),
                Step::Block(obstacle) => Err(explain(self.kind, obstacle, &self.mistakes, self.plan.as_ref()))?,
                Step::Fail => return self.failure.take().map(Turn::Failed).ok_or(ReconcileError::Superseded),
                Step::Done(ending) => {
                    if matches!(ending, Ending::Synced { .. }) {
                        self.accept_plan();
                        self.ledger.contents.approval.finish();
                    }
                    return Ok(Turn::Done(ending));
                }
            }
        }
    }

    fn check_deletion(&self) -> Result<(), Blocked> {
        let (name, actual) = (self.scope(), self.observed.actual.as_ref());
        let context = Context::new(name.as_ref(), self.object.spec());
        hooks::guard(self.kind, context, HookVerb::Delete, None, actual).map_err(Blocked::new)?;
        Annotations::of(self.kind, self.object).force_destroy()?;
        actual.map_or(Ok(()), |actual| check_lease(self.kind, actual, self.started.wall))
    }

    /// Forgets a failure, and all that the service said before it.
    pub fn start_over(&mut self) {
        self.seen.start_over();
    }

    fn rebind(&mut self, binding: Binding) {
        if let Binding::Restored(restored) = &self.ledger.binding {
            if let Some(name) = restored.name().filter(|_| binding == Binding::Unbound) {
                let sentence = format!("The sync record is a copy of another object's, so {name} is left as it is");
                self.events.push((Reason::NotApplied, sentence));
            }
            // Only its location may have been read.
            if self.desired.is_none() {
                self.seen.spec = Spec::Unread;
            }
        }
        self.ledger.rebind(binding);
    }

    /// The resource is the object's, so what the plan found out about it holds.
    fn accept_plan(&mut self) {
        let Some(plan) = &mut self.plan else { return };
        let proves = self.observed.actual.as_ref().filter(|_| !plan.applied.unreadable.is_empty());
        self.ledger.contents.revision = proves.and_then(|actual| revision(self.kind, actual));
        self.ledger.contents.applied = plan.applied.clone();
        self.events.extend(plan.news.drain(..).map(|sentence| (Reason::NotApplied, sentence)));
    }

    async fn answer(&mut self, question: Question, around: &mut dyn Surroundings) -> Result<(), ReconcileError> {
        match question {
            Question::Resolve => self.resolve(around).await?,
            Question::Locate => {
                let located = self.locate(around).await;
                self.took_location(located.map(|location| (location, Links::default())))?;
            }
            Question::Claim(name) => {
                // The service's own spelling of a name is only compared, and never called.
                if self.seen.read.is_none() {
                    self.tenant.admit(Some(&self.parse(&name)?))?;
                }
                match around.owner(&name, self.ledger.binding.claims().next().is_none())? {
                    None => self.seen.claimed.push(name),
                    Some(owner) => self.seen.rival = Some((name, owner.to_string())),
                }
            }
            Question::Consent => {
                let only_adds = !self.changes.is_empty() && self.changes.iter().all(|change| change.remove.is_empty());
                let stated = around.consent().await?;
                self.seen.consent =
                    Some(if stated == Consent::Unstated && only_adds { Consent::Adopt } else { stated });
            }
            Question::Abandoned => self.seen.was_abandoned = Some(around.was_abandoned().await?),
            Question::Crd => self.seen.is_crd_going = Some(around.is_crd_going().await?),
            Question::Holders(names) => {
                self.seen.holders = Some(around.holders(&names).await?.iter().map(ToString::to_string).collect());
            }
            Question::Poll(operation) => self.poll(&operation).await?,
            Question::Search(parent) => {
                let parent = parent.map_or_else(|| self.scope()?.parent(), |parent| self.parse_parent(&parent));
                self.seen.candidates = Some(self.reads().search(parent.as_ref()).await?);
            }
            Question::Get(Some(name)) if self.kind.definition.policy().is_some() => {
                self.get_policy(name, around).await?;
            }
            Question::Get(name) => self.get(name).await?,
        }
        Ok(())
    }

    /// Resolves the spec. A mistake in it is kept for the lifecycle to weigh.
    pub async fn resolve(&mut self, around: &mut dyn Surroundings) -> Result<(), ReconcileError> {
        let resolved = async {
            let checked = Checked::new(self.kind, self.object)?;
            let stated = Stated::new(&checked)?;
            let keys = stated.dependencies();
            self.tenant.admit_references(self.object.namespace(), &keys)?;
            let snapshot = around.snapshot(keys).await?;
            let pinned = self.scope().filter(|_| self.is_pinned());
            let history = history(self.kind, self.object, &self.ledger, (self.clock)());
            let desired = stated.resolve(&snapshot, pinned.as_ref(), &history)?;
            self.tenant.admit(pinned.as_ref().or(desired.location.scope()))?;
            Ok(desired)
        };
        let resolved = resolved.await.map(|desired| {
            let place = (desired.location.clone(), desired.links.clone());
            self.desired = Some(desired);
            place
        });
        if self.kind.definition.policy().is_some() {
            // An object that only observes would never revoke a grant that was left to it.
            let managed = self.desired.as_ref().filter(|_| self.goal.wish != Wish::Observe);
            around.declare(managed.and_then(|desired| iam::declared(self.kind, desired)));
        }
        self.took_location(resolved)
    }

    /// False while the name is only that of a create which has not been seen to work, so that the spec may change it.
    fn is_pinned(&self) -> bool {
        match &self.ledger.binding {
            Binding::Creating(it) => it.name.is_some() && (it.earlier.is_some() || self.traits.assigns_ids),
            Binding::Misnamed { .. } => false,
            _ => true,
        }
    }

    async fn locate(&self, around: &mut dyn Surroundings) -> Result<Location, ReconcileError> {
        let checked = Checked::new(self.kind, self.object)?;
        let stated = Stated::new(&checked)?;
        let keys = stated.name_dependencies();
        self.tenant.admit_references(self.object.namespace(), &keys)?;
        Ok(stated.locate(&around.snapshot(keys).await?)?)
    }

    fn took_location(&mut self, located: Result<(Location, Links), ReconcileError>) -> Result<(), ReconcileError> {
        self.seen.spec = match located {
            Ok((location, links)) => {
                let binding =
                    if let Binding::Restored(binding) = &self.ledger.binding { binding } else { &self.ledger.binding };
                let is_meant = |name: &&Name| self.parse(name).is_ok_and(|name| location.may_mean(&name, &links));
                let admits = binding.name().filter(is_meant).cloned();
                let [name, parent] = [location.name, location.parent].map(|name| name.map(|name| name.to_string()));
                Spec::Valid(Target { name, parent, admits })
            }
            Err(ReconcileError::Blocked(mistake)) => {
                self.mistakes.spec = Some(mistake);
                Spec::Invalid
            }
            Err(error) => return Err(error),
        };
        Ok(())
    }

    async fn get(&mut self, name: Option<Name>) -> Result<(), ReconcileError> {
        self.observed = self.reads().get(name.as_deref().map(|name| self.parse(name)).transpose()?).await?;
        let is_to_plan = name.is_none() || !matches!(self.goal.wish, Wish::Delete(_));
        let (sent, just_written) = (self.updates.accepted(), std::mem::take(&mut self.just_written));
        let history = History {
            just_written,
            sent: &sent,
            postpone_resets: self.updates.postpone_resets,
            ..history(self.kind, self.object, &self.ledger, (self.clock)())
        };
        let desired = self.desired.as_ref().filter(|_| is_to_plan);
        let mut planned =
            desired.map(|it| plan(self.kind, it, &self.observed, &history).and_then(|it| self.unleased(it)));
        let mut replacement = None;
        if let (Some(desired), Some(Err(blocked)), Some(removal), Binding::Bound(bound)) =
            (desired, &mut planned, self.replacement, &self.ledger.binding)
            && !blocked.immutable.is_empty()
        {
            match successor(self.kind, (desired, &self.observed, &history), (removal, bound.origin)) {
                Ok(plan) => replacement = Some(plan),
                Err(why) => {
                    *blocked = Blocked::immutable(
                        blocked.immutable.clone(),
                        &format!("since the resource cannot be replaced: {why}"),
                    );
                }
            }
        }
        self.saw(name, self.reads().describe(&self.observed), planned);
        if let Some((read, plan)) = self.seen.read.as_mut().zip(replacement) {
            read.need = Need::Replace;
            self.plan = Some(plan);
        }
        Ok(())
    }

    /// A resource that another controller has leased is neither written nor adopted.
    fn unleased(&self, plan: Plan) -> Result<Plan, Blocked> {
        let is_quiet = matches!(plan.action, Action::Nothing) && self.ledger.binding.origin().is_some();
        let actual = self.observed.actual.as_ref().filter(|_| self.goal.wish == Wish::Manage && !is_quiet);
        actual.map_or(Ok(()), |actual| check_lease(self.kind, actual, self.started.wall)).map(|()| plan)
    }

    async fn get_policy(&mut self, name: Name, around: &mut dyn Surroundings) -> Result<(), ReconcileError> {
        let (parsed, is_deleting) = (self.parse(&name)?, matches!(self.goal.wish, Wish::Delete(_)));
        if is_deleting && self.desired.is_none() {
            self.resolve(around).await?;
        }
        let Some(rules) = self.kind.definition.policy() else { return Ok(()) };
        let reading = Reading { reads: self.reads(), rules, ledger: &self.ledger, name: &parsed };
        let found = match self.goal.wish {
            Wish::Delete(_) => reading.for_deletion(around).await?,
            wish => reading.for_plan(wish == Wish::Manage, around).await?,
        };
        self.observed = Observed { name: Some(parsed), actual: found.shown, links: Links::default() };
        self.changes = found.changes;
        self.revoked = found.revoked;
        self.events.extend(found.events);
        self.saw(Some(name), found.resource, found.plan);
        Ok(())
    }

    fn saw(&mut self, name: Option<Name>, resource: Option<Resource>, planned: Option<Result<Plan, Blocked>>) {
        (self.plan, self.mistakes.plan) = match planned.transpose() {
            Ok(plan) => (plan, None),
            Err(blocked) => (None, Some(blocked)),
        };
        let action = self.plan.as_ref().map(|plan| &plan.action);
        if let Some(action) = action {
            self.updates.still_differs(if let Action::Update(update) = action { Some(update) } else { None });
        }
        let need = action.map_or(Need::Blocked, |action| match action {
            Action::Nothing => Need::Nothing,
            Action::Create(_) => Need::Create,
            Action::Undelete => Need::Undelete,
            Action::Update(_) => Need::Update,
        });
        self.seen.saw(Read { name, resource, need });
    }

    async fn poll(&mut self, operation: &Operation) -> Result<(), Failure> {
        match self.reads().poll(operation, self.scope().as_ref()).await {
            Err(failure) if failure.is_denial() => {
                let sentence =
                    format!("The operation {} cannot be polled, so the resource is read: {failure}", operation.name);
                self.events.push((Reason::Updating, sentence));
                self.updates.ended(false, (self.clock)().steady);
                self.seen.poll = Some(Poll::Denied);
                self.failure = Some(failure);
            }
            Ok(Progress::Pending(_)) => self.seen.poll = Some(Poll::Pending),
            polled => self.took(operation.verb, Ok(polled?)),
        }
        Ok(())
    }

    /// Puts in the ledger what must be stored before `write` is sent. Returns a create's request id.
    pub fn begin(&mut self, write: &Write, contents: Contents) -> Option<String> {
        lifecycle::before(&mut self.ledger.binding, &mut self.seen, write, new_request_id);
        self.before = Some(std::mem::replace(&mut self.ledger.contents, contents));
        let Binding::Creating(creating) = &self.ledger.binding else { return None };
        self.observed.actual = None;
        creating.request_id.clone()
    }

    /// The write that was begun is not sent after all.
    pub fn call_off(&mut self) {
        if let Some((binding, contents)) = self.seen.before.take().zip(self.before.take()) {
            self.ledger.binding = binding;
            self.ledger.contents = contents;
        }
    }

    /// Takes in the answer to the write that was begun, or else to a poll.
    pub fn took(&mut self, verb: Verb, answer: Result<Progress, Failure>) {
        let (outcome, now) = (outcome(&self.kind.definition.identity, &self.ledger.binding, &answer), (self.clock)());
        let (contents, before) = (&mut self.ledger.contents, self.before.take());
        self.freshness = Freshness::from_now();
        self.just_written = matches!(outcome, Outcome::Succeeded(_));
        if let (Verb::Create, Ok(Progress::Done(Some(made)))) = (verb, &answer) {
            self.updates.issued.clone_from(&made.issued);
        }
        self.failure = if let Ok(Progress::Failed(failure)) | Err(failure) = answer { Some(failure) } else { None };
        let mut is_dealt_with = false;
        match (&outcome, verb, &self.failure) {
            (Outcome::Succeeded(_), ..) => {
                contents.applied = std::mem::take(&mut contents.pending);
                self.updates.ended(true, now.steady);
            }
            (Outcome::Expired, ..) => self.updates.ended(false, now.steady),
            (Outcome::Refused(_), Verb::Create, _) => *contents = before.unwrap_or_default(),
            (Outcome::Refused(_) | Outcome::Failed(_), Verb::Update, Some(failure)) => {
                is_dealt_with = self.updates.refused(failure, &mut contents.applied);
            }
            _ => {}
        }
        if !matches!(outcome, Outcome::Running(_) | Outcome::Uncertain | Outcome::Unanswered) {
            self.updates.secrets = Secrets::default();
            self.updates.delete_id = None;
        }
        let mut binding = std::mem::take(&mut self.ledger.binding);
        lifecycle::after(&mut binding, &mut self.seen, (verb, outcome), &self.traits, &self.goal, now);
        self.ledger.rebind(binding);
        self.ledger.note_news();
        self.seen.failed.take_if(|_| is_dealt_with);
    }
}
