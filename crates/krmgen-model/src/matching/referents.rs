//! Which kind a reference of the CRD means.

use krmgen_definition::Container;
use krmgen_kind::{NamePattern, Segment};
use serde_json::{Map, Value};

use super::Draft;
use super::likeness::{plain, words};
use super::mentions::Mentions;
use crate::targets::Candidate;

/// What the protos say that a reference points at.
#[derive(Clone, Copy)]
pub enum Clue<'a> {
    None,
    /// Its `resource_reference`.
    Type(&'a str),
    /// It is the parent, with names of this form.
    Parent(&'a NamePattern),
}

/// A kind that a reference means.
#[derive(Clone, PartialEq)]
pub struct Referent {
    pub kind: String,
    /// For a kind that the project neither has nor declares.
    pub api_version: Option<String>,
}

impl Referent {
    pub fn known(kind: &str) -> Self {
        Self { kind: kind.to_owned(), api_version: None }
    }
}

/// Why a kind may be the one meant, weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    /// Its name ends as the reference's does.
    Ending,
    /// One of its `refNames`, of this length, does.
    Alias(usize),
    /// It ends alike, and is of the same service. The shortest is the likeliest.
    Sibling(std::cmp::Reverse<usize>),
    /// It ends alike, and the fields around the reference have this many of its other words.
    Context(usize),
    /// The reference has its whole name, of this length.
    Named(usize),
}

impl Draft<'_> {
    /// The kinds that the reference at `path` means, and the settings of `ref` that say so where the protos do not.
    pub(super) fn referents(&mut self, path: &str, clue: Clue<'_>) -> (Option<Referent>, Map<String, Value>) {
        let (service, group) = (&self.kind.config.service, &self.kind.definition.group);
        let inferred = match clue {
            Clue::None => None,
            Clue::Type(resource_type) => self.targets.of_type(resource_type, service),
            Clue::Parent(pattern) => self.targets.of_pattern(pattern, service, group),
        };
        let inferred = inferred.map(|candidate| Referent::known(&candidate.target.kind));
        let mut found = self.described(path, clue);
        if found.is_empty() {
            found.extend(inferred.clone().or_else(|| self.guess(path, clue)));
        }
        // One `apiVersion` serves all that the project does not know.
        let api_version = found.iter().find_map(|referent| referent.api_version.clone());
        found.retain(|referent| referent.api_version.is_none() || referent.api_version == api_version);
        let mut settings = Map::new();
        let Some((first, others)) = found.split_first() else { return (None, settings) };
        if Some(first) != inferred.as_ref() {
            settings.insert("kind".to_owned(), first.kind.as_str().into());
        }
        if !others.is_empty() {
            settings.insert("otherKinds".to_owned(), others.iter().map(|other| other.kind.as_str()).collect());
        }
        if let Some(api_version) = api_version {
            for Referent { kind, .. } in found.iter().filter(|referent| referent.api_version.is_some()) {
                self.note(format!("guessed that {kind}, which the project does not have, is served as {api_version}"));
            }
            settings.insert("apiVersion".to_owned(), api_version.into());
        }
        (Some(first.clone()), settings)
    }

    /// The kinds that its descriptions call its referent.
    fn described(&self, path: &str, clue: Clue<'_>) -> Vec<Referent> {
        let mentions = Mentions::at(self.root, path);
        let resolve = |name: &String| self.known_as(name).or_else(|| self.stranger(name, path));
        let mut found: Vec<_> = mentions.alternatives().iter().filter_map(resolve).collect();
        if found.is_empty() {
            // Texts get copied from one reference to another, so one that agrees with its name counts for more.
            let (mut names, noun) = (mentions.referents(), words(path.rsplit('.').next().unwrap_or(path)).pop());
            names.sort_by_key(|name| words(name).pop() != noun);
            found.extend(names.iter().find_map(|name| self.known_as(name)).or_else(|| names.iter().find_map(resolve)));
        }
        found.retain(|referent| self.may_be(&referent.kind, clue));
        found.retain(|referent| referent.api_version.is_none() || mentions.takes_name());
        found
    }

    /// No kind is its own parent.
    fn may_be(&self, kind: &str, clue: Clue<'_>) -> bool {
        kind != self.kind.definition.kind || !matches!(clue, Clue::Parent(_))
    }

    pub(super) fn known_as(&self, name: &str) -> Option<Referent> {
        let mut kinds = self.targets.0.iter().map(|candidate| &candidate.target.kind);
        kinds.find(|kind| plain(kind) == plain(name)).map(|kind| Referent::known(kind))
    }

    fn guess(&mut self, path: &str, clue: Clue<'_>) -> Option<Referent> {
        // The project, folder or organization is whichever kind is declared as that, or none.
        if matches!(clue, Clue::Parent(pattern) if is_container(pattern)) {
            return None;
        }
        let mentions = Mentions::at(self.root, path);
        let sibling = |clue| self.sibling(path, clue).filter(|it| it.api_version.is_none() || mentions.takes_name());
        // A field's text often tells of the kind that has it.
        let kinds = self.targets.0.iter().map(|candidate| candidate.target.kind.as_str());
        let others: Vec<_> = kinds.filter(|kind| *kind != self.kind.definition.kind).collect();
        let by_protos = if matches!(clue, Clue::None) { None } else { sibling(clue) };
        if let Some(kind) = mentions.passing_mention(&others).filter(|_| by_protos.is_none()) {
            return Some(Referent::known(kind));
        }
        let best = by_protos.or_else(|| sibling(Clue::None)).or_else(|| self.named_after(path, clue));
        let best = best.filter(|referent| self.may_be(&referent.kind, clue));
        self.note(match &best {
            Some(Referent { kind, .. }) => format!("guessed that {path} names a {kind}"),
            None => format!("no kind is known for {path}, so it takes only `external`; set `ref.kind`"),
        });
        best
    }

    /// The known kind that the reference is likeliest named after.
    fn named_after(&self, path: &str, clue: Clue<'_>) -> Option<Referent> {
        let candidates = self.targets.0.iter().filter(|candidate| self.may_be(&candidate.target.kind, clue));
        let ranked = candidates.filter_map(|candidate| Some((self.evidence(path, candidate)?, &candidate.target.kind)));
        let mut ranked: Vec<_> = ranked.collect();
        ranked.sort();
        ranked.dedup();
        let best = ranked.pop().filter(|(best, _)| ranked.last().is_none_or(|(next, _)| next < best));
        best.map(|(_, kind)| Referent::known(kind))
    }

    /// The length of the longest of all `refNames` that a reference's name ends in.
    fn longest_alias(&self, wanted: &str) -> Option<usize> {
        let aliases = self.targets.0.iter().flat_map(|candidate| &candidate.aliases).map(|alias| words(alias).concat());
        aliases.filter(|alias| wanted.ends_with(alias)).map(|alias| alias.len()).max()
    }

    fn evidence(&self, path: &str, candidate: &Candidate) -> Option<Evidence> {
        let mut names = path.rsplit('.');
        let own = words(names.next()?);
        let around = words(names.next().filter(|name| *name != "spec").unwrap_or_default());
        let (wanted, kind_words) = (own.concat(), words(&candidate.target.kind));
        let kind = kind_words.concat();
        let aliases = candidate.aliases.iter().map(|alias| words(alias).concat());
        let alias = aliases.filter(|alias| wanted.ends_with(alias)).map(|alias| alias.len()).max();
        let context = kind_words.iter().filter(|word| around.contains(word) && !own.contains(word)).count();
        let group = self.config["crd"]["group"].as_str().unwrap_or(&self.kind.config.service);
        let is_sibling = candidate.service.as_ref() == Some(&self.kind.config.service)
            || candidate.target.group.split('.').next() == Some(group);
        let ends_alike = kind.ends_with(&wanted);
        match () {
            () if wanted.is_empty() => None,
            () if wanted.ends_with(&kind) => Some(Evidence::Named(kind.len())),
            () if ends_alike && context > 0 => Some(Evidence::Context(context)),
            () if ends_alike && is_sibling => Some(Evidence::Sibling(std::cmp::Reverse(kind.len()))),
            () if is_sibling
                && own.last() == kind_words.last()
                && self.longest_alias(&wanted) <= own.last().map(String::len) =>
            {
                Some(Evidence::Sibling(std::cmp::Reverse(usize::MAX)))
            }
            () if alias.is_some() => alias.map(Evidence::Alias),
            () => ends_alike.then_some(Evidence::Ending),
        }
    }
}

fn is_container(pattern: &NamePattern) -> bool {
    let [Segment::Literal(collection), _] = pattern.segments() else { return false };
    Container::ALL.iter().any(|container| container.collection() == collection)
}
