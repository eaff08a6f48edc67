//! Gathers all that an existing resource lacks into one update: fields, removals, unreadable fields and labels.

use std::collections::{BTreeSet, HashMap};

use krmgen_definition::{Input, Labels};
use prost_reflect::{DynamicMessage, Value};
use serde_json::Value as Json;

use super::diff::{Differ, Findings, Mismatch};
use super::elements::{any_holds, is_given_by_all};
use super::exclusion::Exclusions;
use super::labels::{LabelMap, WantedLabels, read_labels, write_labels};
use super::place::Place;
use super::proof::{Unreadable, create_options, options};
use super::removal::Removal;
use super::respelling::Respellings;
use super::update::method_for;
use super::want::{self, Want, Wants};
use super::{Applied, Blocked, Cause, Desired, Difference, Plan, Update, mask, revision, rotation};
use crate::catalog::LoadedKind;
use crate::message::{self, is_within, join, top_field};

pub struct Comparison<'a> {
    kind: &'a LoadedKind,
    desired: &'a Desired,
    differ: &'a Differ<'a>,
    wants: &'a Wants,
    exclusions: &'a Exclusions<'a>,
    actual: &'a DynamicMessage,
    /// False when the update stands in for a create.
    exists: bool,
    root: Place<'a>,
    differences: Vec<Difference>,
    /// The differences that no call can settle.
    immutable: Vec<Difference>,
}

impl<'a> Comparison<'a> {
    pub fn new(
        kind: &'a LoadedKind,
        desired: &'a Desired,
        differ: &'a Differ<'a>,
        wants: &'a Wants,
        exclusions: &'a Exclusions<'a>,
        actual: &'a DynamicMessage,
        exists: bool,
    ) -> Self {
        let (differences, immutable) = (Vec::new(), Vec::new());
        Self {
            kind,
            desired,
            differ,
            wants,
            exclusions,
            actual,
            exists,
            root: Place::root(kind),
            differences,
            immutable,
        }
    }

    /// None if nothing differs. Brings the plan's `applied`, `unsent` and `news` up to date.
    pub fn run(
        mut self,
        unreadables: Vec<Unreadable<'a>>,
        labels: Option<(&Labels, &WantedLabels)>,
        plan: &mut Plan,
    ) -> Result<Option<Update>, Blocked> {
        plan.applied = self.differ.history.applied.clone();
        plan.applied.unsent.clone_from(&plan.target.unsent);
        let mut found = Findings::default();
        self.differ.message(self.wants, self.actual, &self.root, &mut found);
        plan.target.filled.extend(found.filled);
        plan.applied.filled.clone_from(&plan.target.filled);
        let Respellings { settled, remembered, news } =
            Respellings::of(self.kind, self.desired, self.differ, self.wants, self.actual, &found.mismatches);
        plan.applied.respelt.clone_from(&remembered);
        plan.target.respelt = remembered;
        plan.news.extend(news);
        found.mismatches.retain(|mismatch| !settled.contains(mismatch.place.anchor()));
        let differs = |place: &Place<'_>| found.mismatches.iter().any(|it| is_within(&it.place.exact, &place.exact));
        self.exclusions.refuse_rivals(self.kind, self.desired, differs)?;
        for mismatch in found.mismatches {
            self.note(&mismatch, Cause::Differs);
        }
        self.check_proofs(unreadables, plan);
        self.check_options(plan);
        let merged =
            labels.and_then(|(settings, wanted)| Some((settings, self.compare_labels(settings, wanted, plan)?)));
        let postponed = self.check_removals(plan);
        self.tell_of_kept(plan);
        self.tell_of_kept_entries(plan);

        if !self.immutable.is_empty() {
            return Err(Blocked::immutable(self.immutable, "or replace the object"));
        }
        if self.differences.is_empty() {
            return Ok(None);
        }
        let mut body = self.body(&Differ { settled: &settled, ..*self.differ });
        let mut extra_mask_field = None;
        if let Some((settings, merged)) = merged {
            write_labels(settings, &mut body, &merged);
            extra_mask_field =
                settings.managed_by.keys().any(|key| !merged.contains_key(key)).then(|| settings.field.clone());
        }
        let mut differences = std::mem::take(&mut self.differences);
        // Each element of a long list can be a difference, and all of those have one field.
        let mut masks = HashMap::new();
        for difference in &mut differences {
            let time = rotation::reschedule(difference, self.wants, &mut body, &self.root, self.differ.history.now);
            for field in std::iter::once(&difference.field).chain(&time) {
                let paths =
                    masks.entry(field.clone()).or_insert_with(|| mask::paths_for(self.kind, field, self.actual, &body));
                difference.mask.extend(paths.iter().cloned());
            }
        }
        Ok(Some(Update { differences, body, extra_mask_field, postponed }))
    }

    fn note(&mut self, mismatch: &Mismatch<'_>, cause: Cause) {
        let place = &mismatch.place;
        let path = self.desired.path_for_people(self.kind, place);
        let unreachable = !self.kind.definition.methods.can_change(&place.path);
        let show =
            |value: &Option<Value>| value.as_ref().map_or(Json::Null, |value| self.desired.secrets.show(value, place));
        let (actual, desired) = (show(&mismatch.actual), show(&mismatch.desired));
        let is_fixed = unreachable || (place.immutable && self.exists);
        let list = if is_fixed { &mut self.immutable } else { &mut self.differences };
        list.push(Difference { path, actual, desired, cause, field: place.anchor().into(), mask: Vec::new() });
    }

    fn check_proofs(&mut self, unreadables: Vec<Unreadable<'a>>, plan: &mut Plan) {
        let history = self.differ.history;
        let untouched = history.just_written || history.revision == revision(self.kind, self.actual).as_deref();
        let is_immutable = |path: &str| self.root.at(path).is_some_and(|place| place.immutable);
        plan.applied.unreadable.retain(|path, _| untouched || is_immutable(path));
        // What a create sent stays known, so that giving it again later is no edit.
        for (path, digest) in history.applied.unreadable.iter().filter(|(path, _)| is_immutable(path)) {
            plan.target.unreadable.entry(path.clone()).or_insert_with(|| digest.clone());
        }
        for Unreadable { place, desired, digest, versions } in unreadables {
            if versions.is_some() && !self.is_as_created(&place.path, plan) {
                let path = self.desired.path_for_people(self.kind, &place);
                plan.unsent.push(format!("{path} is sent only at create, and its Secret has changed since"));
            }
            // Some services return a field although its proto says that they do not.
            let is_seen = desired.is_some() && message::get(self.actual, &place.path).map(|found| found.1) == desired;
            let on_edit = place.rules.sent_only_on_edit;
            let digests = if on_edit { &mut plan.applied.inputs } else { &mut plan.applied.unreadable };
            let proven = is_seen
                || match digests.get(&place.path) {
                    Some(recorded) => *recorded == digest,
                    None => history.inherited || ((place.immutable || on_edit) && !history.is_added(place.anchor())),
                };
            if proven {
                digests.insert(place.path, digest);
            } else {
                self.note(&Mismatch { place, actual: None, desired }, Cause::Unproven);
            }
        }
    }

    fn check_options(&mut self, plan: &mut Plan) {
        let history = self.differ.history;
        for path in create_options(&self.kind.definition, self.desired, history.uid).into_keys() {
            if !self.is_as_created(&path, plan) {
                plan.unsent.push(format!("{path} is sent only at create, and has changed since"));
            }
        }
        for (name, path, value) in options(&self.kind.definition, self.desired) {
            let recorded = history.applied.inputs.get(name);
            if recorded.map_or(history.inherited, |recorded| plan.target.inputs.get(name) == Some(recorded)) {
                plan.applied.inputs.extend(plan.target.inputs.get(name).map(|digest| (name.clone(), digest.clone())));
                continue;
            }
            self.differences.push(Difference {
                path: join("spec", path),
                actual: Json::Null,
                desired: value.into(),
                cause: Cause::Unproven,
                field: name.clone(),
                mask: Vec::new(),
            });
        }
    }

    /// The labels to send, unless they cannot be sent.
    fn compare_labels(&mut self, settings: &Labels, wanted: &WantedLabels, plan: &mut Plan) -> Option<LabelMap> {
        let place = self.root.at(&settings.field).filter(|place| !self.desired.unmanaged.covers(&place.path))?;
        let actual = read_labels(settings, self.actual);
        let merged = wanted.merge(settings, &actual, self.differ.history.applied, &place, &self.desired.unmanaged);
        let keys: BTreeSet<_> = actual.keys().chain(merged.keys()).collect();
        for key in keys.into_iter().filter(|key| actual.get(*key) != merged.get(*key)) {
            let path = wanted.path_of(key);
            // Tools label objects freely, and that must not stop a resource whose labels are fixed.
            if place.immutable && wanted.spec_path.is_none() {
                plan.unsent.push(format!("{path} is not applied: the resource's labels are immutable"));
                continue;
            }
            let [actual, desired] = [&actual, &merged].map(|labels| Json::from(labels.get(key).cloned()));
            let (cause, field) = (Cause::Differs, place.path.clone());
            let list = if place.immutable { &mut self.immutable } else { &mut self.differences };
            list.push(Difference { path, actual, desired, cause, field, mask: Vec::new() });
        }
        (!place.immutable).then_some(merged)
    }

    /// Returns the removed fields that are left for a later update.
    fn check_removals(&mut self, plan: &mut Plan) -> Vec<String> {
        let history = self.differ.history;
        let postpone = history.postpone_resets && !self.differences.is_empty();
        let mut resets: Vec<String> = Vec::new();
        for path in &history.applied.fields {
            let is_excluded = self.exclusions.excluded.iter().any(|excluded| is_within(path, excluded));
            let removal = || self.differ.removal(self.kind, path, self.wants, self.actual, &self.root);
            match if is_excluded { Removal::Gone } else { removal() } {
                Removal::Wanted => {}
                Removal::Gone => {
                    plan.applied.fields.remove(path);
                }
                Removal::Kept(place, why) => {
                    plan.applied.fields.remove(path);
                    plan.target.kept.insert(place.path, why.to_owned());
                }
                Removal::Reset(place, _) if resets.contains(&place.path) => {}
                Removal::Reset(place, actual) => {
                    resets.push(place.path.clone());
                    if !postpone {
                        self.note(&Mismatch { place, actual, desired: None }, Cause::Removed);
                    }
                }
            }
        }
        if postpone { resets } else { Vec::new() }
    }

    /// Names each removed field for as long as it keeps its value, unless the user has said to leave it alone.
    fn tell_of_kept(&self, plan: &mut Plan) {
        let Applied { kept, inner, .. } = &mut plan.target;
        let holds_value = |path: &str| match self.differ.removal(self.kind, path, self.wants, self.actual, &self.root) {
            Removal::Kept(..) | Removal::Reset(..) => true,
            Removal::Gone => false,
            // A list or a map is wanted whole, so a field inside it counts until every element gives it again.
            Removal::Wanted => {
                let is_given = want::at(self.wants, path).is_some() || inner.get(path).is_some_and(is_given_by_all);
                !is_given && any_holds(self.actual, path)
            }
        };
        kept.retain(|path, _| !self.desired.unmanaged.covers(path) && holds_value(path));
        for (place, why) in kept.iter().filter_map(|(path, why)| Some((self.root.at(path)?, why))) {
            let path = self.desired.path_for_people(self.kind, &place);
            plan.unsent.push(format!("{path} was removed, and keeps its value: {why}"));
        }
        plan.applied.kept.clone_from(kept);
    }

    /// Names the entries that the spec lacks, of a map that keeps them because they hold data.
    fn tell_of_kept_entries(&self, plan: &mut Plan) {
        for (field, want) in self.wants {
            let (place, actual) = (self.root.field(field), self.actual.get_field(field));
            let (Want::Map(wanted), Some(entries), Some(true)) = (want, actual.as_map(), place.rules.keep_on_remove)
            else {
                continue;
            };
            let others = entries.keys().filter(|key| !wanted.contains_key(key)).map(message::key_text);
            let kept: BTreeSet<_> = others.filter(|key| place.is_service_key(key)).collect();
            if !kept.is_empty() && !self.desired.unmanaged.covers(&place.path) {
                let (path, keys) = (self.desired.path_for_people(self.kind, &place), Vec::from_iter(kept).join(", "));
                plan.unsent.push(format!("{path} lacks {keys}, which the resource keeps"));
            }
        }
    }

    /// Keeps the digest of an input as a create sent it. False if the input is another now.
    fn is_as_created(&self, key: &str, plan: &mut Plan) -> bool {
        let Some(current) = plan.target.inputs.get_mut(key) else { return true };
        let sent = plan.applied.inputs.entry(key.to_owned()).or_insert_with(|| current.clone());
        !self.exists || std::mem::replace(current, sent.clone()) == *sent
    }

    fn body(&self, differ: &Differ<'_>) -> DynamicMessage {
        let definition = &self.kind.definition;
        let mut body = self.actual.clone();
        for removed in self.differences.iter().filter(|difference| difference.cause == Cause::Removed) {
            message::clear(&mut body, &removed.field);
            // What an unreadable field excludes is the service's rendering of it, which would keep it in force.
            let rendered = self.root.at(&removed.field).filter(|it| it.rules.unreadable && !it.rules.sent_only_on_edit);
            let holder = removed.field.rsplit_once('.').map_or("", |(holder, _)| holder);
            for path in rendered.iter().flat_map(|place| &place.rules.excludes) {
                message::clear(&mut body, &message::join(holder, path));
            }
        }
        for (field, want) in self.wants {
            // A method with no mask takes the whole resource, so it needs the unreadable fields that did not change.
            let unmasked = method_for(definition, field.name())
                .is_some_and(|(_, method)| method.field_for(&Input::Mask).is_none());
            if unmasked || self.differences.iter().any(|difference| top_field(&difference.field) == field.name()) {
                differ.overlay(field, want, &mut body, &self.root);
            }
        }
        let holds_carried =
            |path: &String| definition.tokens().chain(definition.identity.fields.keys()).any(|it| is_within(it, path));
        let is_carried = |place: &Place<'_>| place.is_carried() || holds_carried(&place.path);
        self.root.remove_fields(&mut body, &mut |place, _| place.output_only && !is_carried(place));
        body
    }
}
