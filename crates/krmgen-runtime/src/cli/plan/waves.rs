//! Plans the objects of one input, each after those that it depends on.

use std::collections::{HashMap, HashSet};
use std::panic::AssertUnwindSafe;

use futures::{FutureExt, StreamExt, TryStreamExt, stream};

use super::admission::Admissions;
use super::change::{Change, Verdict};
use super::entry::{Entry, Subject};
use super::objects::{Objects, Outlook};
use super::order::by_dependency;
use super::prediction::{Findings, Past, Predictor, Question};
use crate::cli::error::Error;
use crate::iam::{Reach, policy_key};
use crate::inquiry::{ReconcileError, conflict};
use crate::k8s::{Object, ObjectKey};
use crate::plan::{Blocked, Reason};
use crate::policy::Resource;

/// How many objects are read at once.
pub const CONCURRENCY: usize = 16;

/// The objects that have each resource or policy, and how much of it.
#[derive(Default)]
pub struct Taken(HashMap<Resource, Vec<(ObjectKey, Reach)>>);

impl Taken {
    /// Of the objects that name one resource, only the first could have it.
    pub fn take(&mut self, Subject { kind, key, object, .. }: &Subject, name: &str) -> Result<(), Blocked> {
        let (shared, reach) = match kind.definition.policy() {
            Some(rules) => (policy_key(rules, name), Reach::of(rules.role, object.spec())),
            None if kind.definition.methods.shared => return Ok(()),
            None => (name.to_owned(), Reach::Everything),
        };
        let earlier = self.0.entry(Resource::new(kind, &shared)).or_default();
        if let Some((first, _)) = earlier.iter().find(|(other, theirs)| reach.overlaps(theirs) && other != key) {
            return Err(conflict(kind, name, first));
        }
        earlier.push((key.clone(), reach));
        Ok(())
    }
}

pub struct Waves<'a> {
    pub predictor: &'a Predictor,
    pub objects: &'a Objects<'a>,
    pub admissions: &'a Admissions,
    pub pasts: &'a HashMap<ObjectKey, Past>,
    pub validate: bool,
}

impl Waves<'_> {
    /// Returns the entries in the order of their dependencies.
    pub async fn plan<'m>(&self, mut entries: Vec<Entry<'m>>, mut taken: Taken) -> Result<Vec<Entry<'m>>, Error> {
        let keys = entries.iter().enumerate().filter_map(|(index, it)| Some((it.subject.as_ref()?.key.clone(), index)));
        let indices: HashMap<_, _> = keys.collect();
        let of = |entry: &Entry<'_>| {
            let keys = entry.subject.iter().flat_map(|subject| &subject.dependencies);
            let mut found: Vec<_> = keys.filter_map(|key| indices.get(key).copied()).collect();
            found.sort_unstable();
            found
        };
        let mut dependencies: Vec<_> = entries.iter().map(of).collect();
        let mut due: HashSet<_> = indices.values().copied().collect();
        while !due.is_empty() {
            let mut order = by_dependency(&dependencies);
            order.retain(|(index, _)| due.contains(index));
            // What has a resource already comes before any newcomer that names it.
            let is_new =
                |index: usize| entries[index].subject.as_ref().is_none_or(|it| !self.pasts.contains_key(&it.key));
            order.sort_by_key(|(index, depth)| (*depth, is_new(*index), *index));
            for wave in order.chunk_by(|one, other| one.1 == other.1) {
                let planned = stream::iter(wave).map(|(index, _)| self.one(&entries[*index])).buffered(CONCURRENCY);
                let planned: Vec<_> = planned.try_collect().await?;
                for ((index, _), outcome) in wave.iter().zip(planned) {
                    self.conclude(&mut entries[*index], outcome, &mut taken);
                }
            }
            due = self.under_new_resources(&mut entries, &mut dependencies);
        }
        let mut entries: Vec<_> = entries.into_iter().map(Some).collect();
        Ok(by_dependency(&dependencies).into_iter().filter_map(|(index, _)| entries[index].take()).collect())
    }

    /// A service denies or fails a read under a parent that does not exist, so such an object is planned again without
    /// one. Returns what is due then.
    fn under_new_resources(&self, entries: &mut [Entry<'_>], dependencies: &mut [Vec<usize>]) -> HashSet<usize> {
        let coming = entries.iter().enumerate().filter_map(|(index, entry)| match &entry.found.outlook {
            Some(Outlook::Coming { name }) => Some((name.clone(), index)),
            _ => None,
        });
        let (coming, mut is_news) = (coming.collect::<HashMap<_, _>>(), false);
        for (entry, dependencies) in entries.iter_mut().zip(dependencies).filter(|(entry, _)| !entry.is_fresh) {
            let (Some(subject), Some(name)) = (&entry.subject, &entry.change.resource_name) else { continue };
            let ancestors: Vec<_> = name.match_indices('/').filter_map(|(end, _)| coming.get(&name[..end])).collect();
            let is_on_new_target = subject.kind.definition.part.is_some()
                && subject.dependencies.iter().any(|it| self.objects.is_coming(it));
            entry.is_fresh = entry.found.is_unread && (is_on_new_target || !ancestors.is_empty());
            is_news |= entry.is_fresh;
            dependencies.extend(ancestors);
        }
        let is_due = |entry: &Entry<'_>| is_news && entry.subject.is_some() && entry.change.action == Verdict::Blocked;
        (0..entries.len()).filter(|index| is_due(&entries[*index])).collect()
    }

    async fn one(&self, entry: &Entry<'_>) -> Result<Outcome, Error> {
        let Some(subject) = &entry.subject else { return Ok(Outcome::default()) };
        let namespace = match subject.key.namespace.as_deref() {
            Some(name) => self.objects.find(&ObjectKey::namespace(name)).await?,
            None => None,
        };
        let question = self.question(subject, namespace.as_ref());
        let Some(admission) = &self.admissions[&subject.key.api] else {
            let kind = &subject.key.api.kind;
            let missing = format!("the cluster has no CRD for {kind}; apply the output of `krmgen crds {kind}`");
            return Ok(Outcome { blocked: Some(Blocked::new(missing)), ..Outcome::of(&subject.key) });
        };
        let mut outcome = ask(self.predictor, Question { is_fresh: entry.is_fresh, ..question }).await?;
        // A mistake that the API server would refuse comes before what the controller would wait for.
        if outcome.blocked.as_ref().is_none_or(|it| it.mistakes.is_empty()) && !entry.manifest.is_live() {
            let (mistakes, warnings) =
                admission.check(&subject.object, self.objects.live(&subject.key).await?.as_ref());
            outcome.change.warnings.extend(warnings);
            outcome.blocked = (!mistakes.is_empty()).then(|| mistakes.into()).or(outcome.blocked);
        }
        Ok(outcome)
    }

    pub fn question<'q>(&'q self, subject: &'q Subject, namespace: Option<&'q Object>) -> Question<'q> {
        Question {
            kind: &subject.kind,
            object: &subject.object,
            objects: self.objects,
            namespace,
            past: self.pasts.get(&subject.key),
            is_removed: false,
            is_fresh: false,
            validate: self.validate,
        }
    }

    fn conclude(&self, entry: &mut Entry<'_>, Outcome { change, mut found, blocked }: Outcome, taken: &mut Taken) {
        let Some(subject) = &entry.subject else { return };
        let blocked = blocked.or_else(|| taken.take(subject, change.resource_name.as_ref()?).err());
        if let Some(blocked) = &blocked {
            // Without the cluster, an object with a mistake of its own may well have been Ready before.
            let is_stuck = blocked.reason != Reason::UpdateFailed || self.objects.is_live();
            let present = found.outlook.take().filter(|it| matches!(it, Outlook::Present { .. }));
            found.outlook = if is_stuck { Some(Outlook::Stuck) } else { present };
        }
        self.objects.foresee(&subject.key, found.outlook.clone());
        (entry.change, entry.found) = (change, found);
        match blocked {
            Some(blocked) => entry.block(blocked),
            None => entry.change.warnings.extend(self.predictor.owners.gaps.first().cloned()),
        }
    }
}

#[derive(Default)]
pub struct Outcome {
    pub change: Change,
    pub found: Findings,
    pub blocked: Option<Blocked>,
}

impl Outcome {
    fn of(key: &ObjectKey) -> Self {
        Self { change: Change::new(&key.api.kind, key.namespace.as_deref(), &key.name), ..Self::default() }
    }
}

/// Fails only if the cluster cannot be read, which would fail every other object too.
pub async fn ask(predictor: &Predictor, question: Question<'_>) -> Result<Outcome, Error> {
    let mut outcome = Outcome::of(&question.objects.key(question.kind, question.object));
    let predicted = AssertUnwindSafe(Box::pin(predictor.predict(question, &mut outcome.change, &mut outcome.found)));
    outcome.blocked = match predicted.catch_unwind().await {
        Ok(Ok(())) => None,
        Ok(Err(ReconcileError::Cluster(error))) => return Err(error.into()),
        Ok(Err(ReconcileError::Blocked(blocked))) => Some(blocked),
        Ok(Err(error)) => Some(Blocked::new(format!("cannot read the resource: {error}"))),
        Err(_) => Some(Blocked::new("a hook or a mapper panicked")),
    };
    Ok(outcome)
}
