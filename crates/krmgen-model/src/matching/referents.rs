//! Which of the project's kinds a reference of the CRD means.

use krmgen_kind::NamePattern;

use super::likeness::words;
use super::{Draft, descriptions};
use crate::targets::Candidate;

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
    pub(super) fn has_kind_of_type(&self, resource_type: &str) -> bool {
        self.targets.of_type(resource_type, &self.kind.config.service).is_some()
    }

    pub(super) fn has_parent_kind(&self, pattern: &NamePattern) -> bool {
        self.targets.of_pattern(pattern, &self.kind.config.service, &self.kind.definition.group).is_some()
    }

    /// The kind that the reference at `path` is said to mean, else the one that it is likeliest named after.
    pub(super) fn target_by_name(&mut self, path: &str) -> Option<String> {
        let kinds: Vec<_> = self.targets.0.iter().map(|candidate| candidate.target.kind.as_str()).collect();
        if let Some(kind) = descriptions::referent(self.root, path, &kinds) {
            return Some(kind.to_owned());
        }
        let ranked = self
            .targets
            .0
            .iter()
            .filter_map(|candidate| Some((self.evidence(path, candidate)?, &candidate.target.kind)));
        let mut ranked: Vec<_> = ranked.collect();
        ranked.sort();
        ranked.dedup();
        let best = ranked
            .pop()
            .filter(|(best, _)| ranked.last().is_none_or(|(next, _)| next < best))
            .map(|(_, kind)| kind.clone());
        self.note(match &best {
            Some(kind) => format!("guessed that {path} names a {kind}"),
            None => format!("no kind is known for {path}, so it takes only `external`; set `ref.kind`"),
        });
        best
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
