//! Plans an input against its base, the cluster and the services.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use super::admission::{Admission, Admissions};
use super::change::{Change, Verdict, settle_unfound};
use super::entry::{Entry, entries};
use super::manifest::Manifest;
use super::objects::{Objects, Outlook};
use super::observed::ObservedFile;
use super::owners::Owners;
use super::prediction::{Actual, Past, Predictor};
use super::removals;
use super::report::Report;
use super::tree::Tree;
use super::waves::{Taken, Waves};
use crate::catalog::Catalog;
use crate::cli::error::Error;
use crate::cli::policy::{PolicyArgs, check_kinds, confine};
use crate::cloud::SharedDocuments;
use crate::cloud::transport::{Clients, ConnectionArgs};
use crate::config_connector::{Callers, ContextKinds};
use crate::k8s::{ApiType, Cluster, ObjectKey};

const OFFLINE: &str = "Without --live, removed fields and server-assigned ids were not checked.";
const OFFLINE_WITH_BASE: &str = "Without --live, the base is taken to be what the cluster has, each of its objects to \
                                 have created its resource, and server-assigned ids were not checked.";
const MAY_BE_UNREADABLE: &str = "A document cannot be read, so what shows as deleted may only be in that one.";
const BASE_UNREADABLE: &str = "A document of the base cannot be read, so its deletion would not show.";

pub struct Planner<'a> {
    pub catalog: &'a Catalog,
    pub cluster: Option<Cluster>,
    /// That of the manifests which name none.
    pub namespace: String,
    /// Whether objects in other namespaces own nothing.
    pub namespaced: bool,
    pub observed: Option<PathBuf>,
    pub validate: bool,
    pub skip_unknown_kinds: bool,
    pub connection: &'a ConnectionArgs,
    pub policy: PolicyArgs,
}

impl Planner<'_> {
    pub async fn plan(self, input: &Tree, base: Option<&Tree>) -> Result<Report, Error> {
        let before = base.map_or(&[][..], |base| &base.manifests);
        let objects = |manifests| Objects::new(self.catalog, self.cluster.clone(), self.namespace.clone(), manifests);
        let (now, earlier) = (objects(&input.manifests), objects(before));
        let (mut predictor, admissions) = self.prepare(&input.manifests, before).await?;
        let planned = entries(self.catalog, &now, &input.manifests).await?;
        let (mut of_base, mut pasts) = (entries(self.catalog, &earlier, before).await?, HashMap::new());
        if !now.is_live() {
            let waves = Waves {
                predictor: &predictor,
                objects: &earlier,
                admissions: &admissions,
                pasts: &pasts,
                validate: false,
            };
            of_base = waves.plan(of_base, Taken::default()).await?;
            pasts = of_base.iter().filter_map(past_of).collect();
        }
        let keys =
            |entries: &[Entry<'_>]| entries.iter().filter_map(|it| Some(it.subject.as_ref()?.key.clone())).collect();
        let (kept, known): (HashSet<_>, HashSet<_>) = (keys(&planned), keys(&of_base));
        let named: HashSet<_> = planned.iter().map(|entry| entry.change.subject()).collect();
        of_base.retain(|entry| match &entry.subject {
            Some(subject) => !kept.contains(&subject.key),
            None => entry.change.unknown_kind && !named.contains(&entry.change.subject()),
        });

        let waves =
            Waves { predictor: &predictor, objects: &earlier, admissions: &admissions, pasts: &pasts, validate: false };
        let (mut removed, mut taken) = (removals::plan(&waves, &now, of_base).await?, Taken::default());
        for (entry, subject) in removed.iter().filter_map(|entry| Some((entry, entry.subject.as_ref()?))) {
            now.foresee(&subject.key, Some(Outlook::Gone));
            match &entry.change.resource_name {
                // Its deletion waits for whoever names the resource next, and that object for the deletion.
                Some(name) if entry.change.destroys => drop(taken.take(subject, name)),
                _ => predictor.owners.release(&subject.key),
            }
        }
        let waves = Waves {
            predictor: &predictor,
            objects: &now,
            admissions: &admissions,
            pasts: &pasts,
            validate: self.validate,
        };
        let mut planned = waves.plan(planned, taken).await?;

        removals::find_holders(&mut planned, &mut removed, &predictor.owners.ties);
        removals::spare_grants(&mut planned, &mut removed);
        let is_new = |entry: &&mut Entry<'_>| entry.subject.as_ref().is_some_and(|it| !known.contains(&it.key));
        removals::find_renames(&mut planned.iter_mut().filter(is_new).collect::<Vec<_>>(), &mut removed);
        for entry in planned.iter_mut().filter(|entry| now.is_live() || (base.is_some() && is_new(entry))) {
            entry.change.adopts = entry.found.is_unclaimed && entry.change.action != Verdict::Blocked;
        }

        let unreadable = input.unreadable.iter();
        let mut changes: Vec<_> = unreadable.map(|(file, why)| blocked_document(file, why)).collect();
        let may_be_unreadable = !changes.is_empty() && !removed.is_empty();
        changes.extend(planned.into_iter().chain(removed).map(|entry| entry.change));
        settle_unfound(&mut changes);
        for change in &mut changes {
            change.mark_unknown(&now.unknowns);
            change.unknown_kind &= !self.skip_unknown_kinds;
        }
        let notes = [
            (!now.is_live()).then_some(if base.is_some() { OFFLINE_WITH_BASE } else { OFFLINE }),
            may_be_unreadable.then_some(MAY_BE_UNREADABLE),
            base.is_some_and(|base| !base.unreadable.is_empty()).then_some(BASE_UNREADABLE),
        ];
        Ok(Report { changes, notes: notes.into_iter().flatten().collect() })
    }

    async fn prepare(&self, input: &[Manifest], base: &[Manifest]) -> Result<(Predictor, Admissions), Error> {
        let (catalog, cluster, tenants) = (self.catalog, self.cluster.as_ref(), self.policy.tenants()?);
        check_kinds(catalog, self.policy.routing.kinds())?;
        let actual = if let Some(path) = &self.observed {
            Actual::File(ObservedFile::read(path)?)
        } else {
            let clients = Clients::new(self.connection, || catalog.endpoints())?;
            Actual::Service(Callers::new(confine(&clients, &tenants)?).into())
        };
        let (mut admissions, mut services) = (Admissions::new(), HashSet::new());
        let used: HashSet<_> = input.iter().chain(base).map(|manifest| (manifest.group(), manifest.kind())).collect();
        for kind in used.into_iter().filter_map(|(group, kind)| catalog.load(group, kind)) {
            let kind = kind?;
            services.insert(kind.service().to_owned());
            admissions.insert(ApiType::of(kind.code.names()), Admission::of(&kind, cluster, input).await?);
        }
        let project = catalog.project();
        let context_kinds = project.config_connector.then(|| ContextKinds::under(&project.domain));
        let (mut owners, mut has_contexts) = (Owners::default(), false);
        if let Some(cluster) = cluster {
            owners =
                Owners::read(cluster, self.namespaced.then_some(&self.namespace), catalog, &services, &tenants).await?;
            if let Some(kinds) = &context_kinds {
                has_contexts = cluster.serves(&kinds.context).await? || cluster.serves(&kinds.installation).await?;
            }
        }
        let (policy, documents) = (self.policy.clone(), SharedDocuments::default());
        Ok((Predictor { actual, policy, tenants, context_kinds, has_contexts, owners, documents }, admissions))
    }
}

fn past_of(entry: &Entry<'_>) -> Option<(ObjectKey, Past)> {
    let is_stuck = matches!(entry.found.outlook, Some(Outlook::Stuck));
    Some((entry.subject.as_ref()?.key.clone(), entry.found.past.clone().filter(|_| !is_stuck)?))
}

fn blocked_document(file: &str, why: &str) -> Change {
    let mut change = Change::new("", None, file);
    change.block(why.to_owned());
    change
}
