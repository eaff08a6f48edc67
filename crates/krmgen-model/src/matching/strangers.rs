//! Kinds that a reference means and the project neither has nor declares: what they are called, and where served.
//!
//! A family of CRDs is taken to name a kind after its API and its resource, and its group after that API.

use std::collections::BTreeMap;

use heck::ToSnakeCase;
use krmgen_definition::Container;
use krmgen_kind::NamePattern;
use prost_reflect::MessageDescriptor;

use super::Draft;
use super::likeness::{plain, without_ref};
use super::mentions::Mentions;
use super::referents::{Clue, Referent};
use crate::naming;
use crate::protos::annotations;

impl Draft<'_> {
    /// The kind that the texts of the reference at `path` call `name`, which is no known kind's exact name.
    pub(super) fn stranger(&self, name: &str, path: &str) -> Option<Referent> {
        let wanted = plain(name);
        if wanted.starts_with(&plain(self.api_name())) && wanted.len() > self.api_name().len() {
            return Some(self.beside(name.to_owned()));
        }
        // It may lack the name of the API, or the start of that.
        let is_named = |message: &MessageDescriptor| {
            wanted.strip_suffix(&plain(message.name())).is_some_and(|start| plain(self.api_name()).ends_with(start))
        };
        if let Some(message) = self.resources().find(is_named) {
            return Some(self.kind_of(&message));
        }
        // One word alone names no API.
        let snake = name.to_snake_case();
        let (but_last, _) = snake.rsplit_once('_')?;
        let kinds = self.targets.0.iter().map(|candidate| &candidate.target.kind);
        let is_alike = |kind: &&String| {
            plain(kind).ends_with(&wanted) || wanted.ends_with(&plain(kind)) && kind.to_snake_case().contains('_')
        };
        if let Some(kind) = kinds.filter(is_alike).min_by_key(|kind| kind.len().abs_diff(name.len())) {
            return Some(Referent::known(kind));
        }
        let label = self.api_in(&wanted, path).unwrap_or_else(|| plain(but_last));
        let group = format!("{label}.{}", self.own_group().split_once('.')?.1);
        let api_version = format!("{group}/{}", self.usual_version(&group));
        naming::is_domain(&group).then(|| Referent { kind: name.to_owned(), api_version: Some(api_version) })
    }

    /// The kind of the resource of our own API that the protos, or else the reference's name, point at.
    pub(super) fn sibling(&self, path: &str, clue: Clue<'_>) -> Option<Referent> {
        let noun = naming::singular(&plain(without_ref(path.rsplit('.').next()?)));
        let fits = |message: &MessageDescriptor| {
            let annotation = annotations::resource(message).unwrap_or_default();
            let mut patterns = annotation.patterns.iter().filter_map(|text| text.parse::<NamePattern>().ok());
            match clue {
                Clue::Type(wanted) => annotation.resource_type.as_deref() == Some(wanted),
                Clue::Parent(wanted) => patterns.any(|pattern| pattern.same_shape(wanted)),
                Clue::None => plain(message.name()) == noun,
            }
        };
        self.resources().find(fits).map(|message| self.kind_of(&message))
    }

    /// The messages of our package that are annotated as resources, or that a Get returns.
    fn resources(&self) -> impl Iterator<Item = MessageDescriptor> {
        let (pool, package) = (self.kind.message.parent_pool(), self.kind.message.package_name());
        let services = pool.services().filter(|service| service.package_name() == package);
        let methods = services.flat_map(|service| service.methods().collect::<Vec<_>>());
        let read = methods.filter(|method| method.name().starts_with("Get")).map(|get| get.output());
        let own = pool.all_messages().filter(|message| message.package_name() == package);
        let all = own.filter(|message| annotations::resource(message).is_some()).chain(read);
        // A project or the like belongs to no one API, so its kind is not named after ours.
        let is_container = |name: &str| Container::ALL.iter().any(|it| plain(it.singular()) == plain(name));
        all.filter(|message| message.package_name() == package && !is_container(message.name()))
            .collect::<Vec<_>>()
            .into_iter()
    }

    fn kind_of(&self, message: &MessageDescriptor) -> Referent {
        let (api, noun) = (self.api_name(), message.name());
        let kind = if plain(noun).starts_with(&plain(api)) { noun.to_owned() } else { format!("{api}{noun}") };
        if *message == self.kind.message {
            return Referent::known(&self.kind.definition.kind);
        }
        self.known_as(&kind).unwrap_or_else(|| self.beside(kind))
    }

    /// A kind in our own group and version.
    fn beside(&self, kind: String) -> Referent {
        Referent { kind, api_version: Some(format!("{}/{}", self.own_group(), self.own_version())) }
    }

    fn own_group(&self) -> String {
        match self.config["crd"]["group"].as_str() {
            Some(group) if group.contains('.') => group.to_owned(),
            Some(label) => format!("{label}.{}", self.kind.definition.domain),
            None => self.kind.definition.group.clone(),
        }
    }

    fn own_version(&self) -> &str {
        self.config["crd"]["version"].as_str().unwrap_or(&self.kind.definition.version)
    }

    /// What our kind's name starts with: `Library` of `LibraryBook`.
    fn api_name(&self) -> &str {
        let (kind, group) = (&self.kind.definition.kind, self.own_group());
        let (lower, label) = (kind.to_lowercase(), plain(group.split('.').next().unwrap_or_default()));
        let by_group = lower.starts_with(&label).then_some(label.len());
        let by_message = lower.strip_suffix(&plain(self.kind.message.name())).map(str::len).filter(|end| *end > 0);
        let by_word = kind.rfind(char::is_uppercase).filter(|end| *end > 0);
        by_group.or(by_message).or(by_word).and_then(|end| kind.get(..end)).unwrap_or(kind)
    }

    /// The API in `kind`, in lower case: that of a known group, or what is left without the resource's noun.
    fn api_in(&self, kind: &str, path: &str) -> Option<String> {
        let without = |noun: &str| kind.strip_suffix(&naming::singular(&plain(noun))).filter(|api| !api.is_empty());
        let forms = Mentions::at(self.root, path).forms();
        let by_form = forms.iter().find_map(|form| without(form.rsplit('/').nth(1)?));
        let labels = self.targets.0.iter().filter_map(|candidate| candidate.target.group.split('.').next());
        let known = labels.filter(|label| !label.is_empty() && kind.starts_with(label)).max_by_key(|label| label.len());
        let by_name = || without(without_ref(path.rsplit('.').next()?));
        by_form.or(known).or_else(by_name).map(str::to_owned)
    }

    /// The commonest version in `group`, else among all declared kinds, else our own.
    fn usual_version(&self, group: &str) -> &str {
        let mut counts = BTreeMap::<_, (usize, usize)>::new();
        for declared in self.targets.0.iter().filter(|candidate| candidate.service.is_none()) {
            let (in_group, in_all) = counts.entry(declared.target.version.as_str()).or_default();
            *in_group += usize::from(declared.target.group == group);
            *in_all += 1;
        }
        counts.into_iter().max_by_key(|(_, count)| *count).map_or(self.own_version(), |(version, _)| version)
    }
}
