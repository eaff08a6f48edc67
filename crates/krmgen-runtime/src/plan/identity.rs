//! The name of an object's resource: as remembered, as the spec gives it, and as the service assigns it.

use std::collections::{BTreeMap, BTreeSet};

use krmgen_definition::{Container, IdSource, Identity, Input, NameForm, NamePart, Scope};
use krmgen_kind::{IdForm, NamePattern, ResourceName, Segment};
use prost_reflect::DynamicMessage;
use serde_json::Value;

use super::{Blocked, Links, differ_in_project_spelling};
use crate::catalog::LoadedKind;
use crate::k8s::{EXTERNAL_REF, Object, ObjectKey, Snapshot, json_at};
use crate::message;

/// Where a resource is, or will be once the service has assigned its id.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Location {
    pub name: Option<ResourceName>,
    pub parent: Option<ResourceName>,
}

impl Location {
    pub fn of(name: ResourceName) -> Self {
        Self { parent: name.parent(), name: Some(name) }
    }

    /// The name, else the parent.
    pub fn scope(&self) -> Option<&ResourceName> {
        self.name.as_ref().or(self.parent.as_ref())
    }

    /// The text for an input that is a part of the name.
    pub fn text_for(&self, input: &Input) -> Option<&str> {
        match input {
            Input::Name => self.name.as_ref().map(ResourceName::as_str),
            Input::Id => self.name.as_ref().map(ResourceName::id),
            Input::Parent => self.parent.as_ref().map(ResourceName::as_str),
            Input::Variable(variable) => self.scope()?.get(variable),
            _ => None,
        }
    }

    /// The value of a word in a text that is made from the name.
    pub fn word(&self, identity: &Identity, word: &str) -> Option<String> {
        identity.word(word, self.name.as_ref(), self.parent.as_ref())
    }

    /// Whether a resource of this name is the one meant, or may be under another spelling of its project.
    pub fn may_mean(&self, name: &ResourceName, links: &Links) -> bool {
        let parent = name.parent();
        let alike = self.name.as_ref().map(|ours| (ours, name)).or(self.parent.as_ref().zip(parent.as_ref()));
        self.admits(name, links)
            || alike.is_some_and(|(ours, theirs)| links.may_be_same(ours.as_str(), theirs.as_str()))
    }

    /// Whether a resource of this name is the one meant.
    pub fn admits(&self, name: &ResourceName, links: &Links) -> bool {
        match (&self.name, &self.parent, name.parent()) {
            (Some(ours), ..) => links.same_text(ours.as_str(), name.as_str()),
            (None, Some(ours), Some(parent)) => links.same_text(ours.as_str(), parent.as_str()),
            (None, ours, parent) => ours.is_none() && parent.is_none(),
        }
    }
}

/// The name in an object's status, if it has one.
pub fn name_in_status(identity: &Identity, object: &Object) -> Result<Option<ResourceName>, Blocked> {
    let parse =
        |source: &str, name: &str| identity.parse(name).map_err(|error| Blocked::new(format!("{source}: {error}")));
    match (object.external_ref(), legacy_value(identity, object).filter(|name| name.contains('/'))) {
        (Some(name), _) => parse(EXTERNAL_REF, name).map(Some),
        // Without that name, a create would make a second resource.
        (None, Some(legacy)) if identity.id == IdSource::Server => parse("status", legacy).map(Some),
        (None, legacy) => Ok(legacy.and_then(|name| identity.parse(name).ok())),
    }
}

fn legacy_value<'a>(identity: &Identity, object: &'a Object) -> Option<&'a str> {
    object.text(&format!("status.{}", identity.legacy_status_field.as_ref()?))
}

/// The name or id that a resource gives for itself.
pub fn stated_name(identity: &Identity, resource: &DynamicMessage) -> Option<String> {
    let holding = |wanted: Input| identity.fields.iter().filter(move |(_, input)| **input == wanted);
    let paths = holding(Input::Name).chain(holding(Input::Id)).map(|(path, _)| path.as_str());
    let in_text = identity.fields.iter().find_map(|(path, input)| {
        let Input::Text(wording) = input else { return None };
        let mut words = wording.capture(&message::text(resource, path)?)?;
        identity.name_from(&words).map(|name| name.to_string()).or_else(|| words.remove("id"))
    });
    let usual = Some("name").filter(|_| !identity.name_is_a_title);
    in_text.or_else(|| paths.chain(usual).find_map(|path| message::text(resource, path)))
}

fn ids_hold_slashes(identity: &Identity) -> bool {
    identity.forms.iter().any(|form| form.pattern.id_form() != IdForm::Segment)
}

/// The id in `stated`, which is a name or an id.
pub fn stated_id(identity: &Identity, stated: &str) -> String {
    if ids_hold_slashes(identity) {
        return identity.parse(stated).map_or_else(|_| stated.to_owned(), |name| name.id().to_owned());
    }
    stated.rsplit('/').next().unwrap_or_default().to_owned()
}

/// The name of a resource that the service calls `stated`, with its parent spelt as we asked for it.
pub fn assigned_name(identity: &Identity, parent: Option<&str>, stated: &str) -> Option<ResourceName> {
    let id = stated_id(identity, stated);
    let ours = identity.forms.iter().map(|form| &form.pattern).find_map(|pattern| {
        let own = pattern.id_variable()?;
        let parent = match (pattern.parent(), parent) {
            (Some(pattern), Some(parent)) => Some(pattern.parse(parent).ok()?),
            (None, None) => None,
            _ => return None,
        };
        pattern.format(|variable| if variable == own { Some(&id) } else { parent.as_ref()?.get(variable) }).ok()
    });
    match (ours, identity.parse(stated).ok()) {
        (Some(ours), Some(theirs)) if !ours.pattern().same_shape(theirs.pattern()) => Some(theirs),
        (ours, theirs) => ours.or(theirs),
    }
}

/// `rules/one` says no more than `one`, unless an id may hold a `/`.
fn without_collection<'a>(identity: &Identity, id: &'a str) -> &'a str {
    let bare = identity.forms.iter().find_map(|form| match form.pattern.segments() {
        [_, .., Segment::Literal(collection), _] => id.strip_prefix(collection.as_str())?.strip_prefix('/'),
        _ => None,
    });
    bare.filter(|bare| !bare.contains('/') && !ids_hold_slashes(identity)).unwrap_or(id)
}

/// The spec paths that give parts of the name.
pub fn part_fields(identity: &Identity) -> BTreeSet<&str> {
    identity.forms.iter().flat_map(|form| &form.parts).filter_map(NamePart::field).collect()
}

/// Those, and the one that gives the id, which may be a reference too.
pub fn name_fields(identity: &Identity) -> BTreeSet<&str> {
    part_fields(identity).into_iter().chain(identity.id_field.as_deref()).collect()
}

/// The container that a pattern starts with, and its variable.
pub fn container_of(pattern: &NamePattern) -> Option<(Container, &str)> {
    let [Segment::Literal(collection), Segment::Variable(variable), ..] = pattern.segments() else { return None };
    Some((Container::ALL.into_iter().find(|container| container.collection() == collection)?, variable))
}

/// Where a container came from, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Spec,
    ObjectAnnotation,
    NamespaceAnnotation,
    NamespaceName,
}

/// Builds a location from a spec.
pub struct Locator<'a> {
    pub kind: &'a LoadedKind,
    pub object: &'a Object,
    pub snapshot: &'a Snapshot,
    /// The value of each reference, by spec path.
    pub references: &'a BTreeMap<&'a str, String>,
    /// The name that the resource has already. It takes the place of the namespace's defaults.
    pub pinned: Option<&'a ResourceName>,
}

impl<'a> Locator<'a> {
    pub fn locate(&self) -> Result<Location, Blocked> {
        let identity = &self.kind.definition.identity;
        let given: Vec<_> = part_fields(identity).into_iter().filter(|field| self.value(field).is_some()).collect();
        let id = identity.id_field.as_deref().and_then(|field| self.value(field));
        let id = match identity.id {
            IdSource::Client => {
                let assigned = self.pinned.filter(|_| identity.id_is_optional).map(ResourceName::id);
                id.or_else(|| Some(assigned.unwrap_or(self.object.name()).to_owned()))
            }
            IdSource::Server => {
                id.or_else(|| legacy_value(identity, self.object)?.rsplit('/').next().map(str::to_owned))
            }
            IdSource::Singleton => None,
        };
        let is_referent = identity.id_field.as_deref().is_some_and(|field| self.references.contains_key(field));
        let id =
            id.map(|id| if is_referent { stated_id(identity, &id) } else { without_collection(identity, &id).into() });
        let is_name = |id: &&str| id.contains('/') && (!ids_hold_slashes(identity) || identity.parse(id).is_ok());
        let Some(whole) = id.as_deref().filter(is_name) else {
            return self.choose(&given, id.as_deref());
        };

        let path = format!("spec.{}", identity.id_field.as_deref().unwrap_or_default());
        let name = identity.parse(whole).map_err(|error| Blocked::at(&path, error.to_string()))?;
        // Parsing drops a host unseen.
        let dropped = whole.strip_suffix(ResourceName::relative(whole)).unwrap_or_default();
        if dropped.contains("..") || dropped.contains(|c: char| c.is_control() || "@#".contains(c)) {
            return Err(Blocked::at(path, "must not hold `..`, `@`, `#` or a control character before the name"));
        }
        if given.is_empty() {
            return Ok(Location::of(name));
        }
        let location = Locator { pinned: Some(&name), ..*self }.choose(&given, Some(name.id()))?;
        match &location.name {
            Some(built) if *built != name && !differ_in_project_spelling(built.as_str(), name.as_str()) => {
                Err(Blocked::at(path, format!("names {name}, but the rest of the spec gives {built}")))
            }
            _ => Ok(Location::of(name)),
        }
    }

    fn choose(&self, given: &[&str], id: Option<&str>) -> Result<Location, Blocked> {
        let location_field = self.kind.definition.identity.location_field.as_deref();
        let takes = |form: &NameForm, field| {
            Some(field) == location_field || form.parts.iter().any(|part| part.field() == Some(field))
        };
        let (mut built, mut errors) = (Vec::new(), Vec::new());
        for form in self.forms_in_scope()?.into_iter().filter(|form| given.iter().all(|field| takes(form, field))) {
            match self.build(form, id) {
                Ok((level, location)) => {
                    built.push((level, container_of(&form.pattern).map(|found| found.0), location));
                }
                Err(error) if !errors.contains(&error) => errors.push(error),
                Err(_) => {}
            }
        }
        let pinned = |location: &Location| self.pinned.is_some_and(|name| location.admits(name, &Links::default()));
        built.sort_by_key(|(level, _, location)| (*level, !pinned(location)));
        let Some((level, container, location)) = built.first() else {
            let reasons: Vec<_> = errors.iter().map(|error| error.message.as_str()).collect();
            return Err(match &errors[..] {
                [] => Blocked::new(format!("spec.{} cannot be given together; remove one", given.join(" and spec."))),
                [only] => only.clone(),
                _ => Blocked::new(format!("the spec gives no name in any form: {}", reasons.join("; or "))),
            });
        };
        let rival = built.iter().find(|other| *level != Level::Spec && other.0 == *level && other.1 != *container);
        if let (Some(one), Some((_, Some(other), _))) = (container, rival) {
            let [one, other] = [one, other].map(|container| self.annotation_key(*container));
            return Err(Blocked::new(format!("the annotations {one} and {other} both apply; remove one")));
        }
        Ok(location.clone())
    }

    /// The forms that fit the spec's location, for a kind with several collections.
    fn forms_in_scope(&self) -> Result<Vec<&'a NameForm>, Blocked> {
        let Identity { forms, location_field, .. } = &self.kind.definition.identity;
        let Some((field, location)) = location_field.as_ref().and_then(|field| Some((field, self.value(field)?)))
        else {
            return Ok(forms.iter().collect());
        };
        let wanted = Some(Scope::of_location(&location));
        let fitting: Vec<_> = forms.iter().filter(|form| Scope::of(&form.pattern) == wanted).collect();
        if fitting.is_empty() {
            let nouns: Vec<_> = forms.iter().filter_map(|form| Scope::of(&form.pattern)).map(Scope::noun).collect();
            return Err(Blocked::at(format!("spec.{field}"), format!("must be {}", nouns.join(" or "))));
        }
        Ok(fitting)
    }

    fn build(&self, form: &NameForm, id: Option<&str>) -> Result<(Level, Location), Blocked> {
        let mut values = BTreeMap::new();
        for part in &form.parts {
            self.take_part(form, part, &mut values)?;
        }
        for part in &form.parts {
            if let NamePart::Variable { variable, field, default } = part
                && !values.contains_key(variable.as_str())
            {
                let missing = || Blocked::at(format!("spec.{}", field.as_ref().unwrap_or(variable)), "is required");
                values.insert(variable, default.clone().ok_or_else(missing)?);
            }
        }
        let mut level = Level::Spec;
        if let Some((container, variable)) = container_of(&form.pattern)
            && !values.contains_key(variable)
            && form.pattern.id_variable() != Some(variable)
        {
            let (found_at, value) = self.default_container(container).ok_or_else(|| {
                let (word, key) = (container.singular(), self.annotation_key(container));
                Blocked::new(format!("no {word} is given: name it in the spec, or in the annotation {key}"))
            })?;
            level = found_at;
            values.insert(variable, value.to_owned());
        }
        let whole_id = id.map(|id| self.kind.definition.identity.whole_id(id, |name| values.get(name).cloned()));
        values.extend(form.pattern.id_variable().zip(whole_id));
        let value_of = |variable: &str| values.get(variable).map(String::as_str);
        if id.is_none() && form.pattern.id_variable().is_some() {
            let parent = form.pattern.parent().map(|pattern| pattern.format(value_of)).transpose()?;
            return Ok((level, Location { name: None, parent }));
        }
        Ok((level, Location::of(form.pattern.format(value_of)?)))
    }

    /// Adds the variables that the spec gives for one part.
    fn take_part<'f>(
        &self,
        form: &'f NameForm,
        part: &'f NamePart,
        values: &mut BTreeMap<&'f str, String>,
    ) -> Result<(), Blocked> {
        let Some(field) = part.field() else { return Ok(()) };
        let mistake = |message: String| Blocked::at(format!("spec.{field}"), message);
        let Some(value) = self.value(field) else {
            return if matches!(part, NamePart::Parent { .. }) { Err(mistake("is required".into())) } else { Ok(()) };
        };
        let leading = |pattern: &NamePattern| -> Result<Vec<(&'f str, String)>, Blocked> {
            let variables = form.pattern.variables().take(pattern.variables().count());
            if !value.contains('/') {
                let template = self.kind.definition.identity.parent_id_template.as_ref();
                let words = template.and_then(|template| template.capture(&value)).unwrap_or_default();
                let within = form.pattern.variables().filter_map(|name| Some((name, words.get(name)?.clone())));
                return Ok(within.chain(variables.last().map(|variable| (variable, value.clone()))).collect());
            }
            // A link may call a location that is a zone by that word.
            let by_zone = |error| pattern.parse(&value.replacen("/zones/", "/locations/", 1)).map_err(|_| error);
            let name = pattern.parse(&value).or_else(by_zone).map_err(|error| mistake(error.to_string()))?;
            Ok(variables.zip(name.values().map(|(_, value)| value.to_owned())).collect())
        };
        let found = match part {
            NamePart::Container { .. } => leading(&form.pattern.prefix(2))?,
            NamePart::Parent { pattern, .. } => leading(pattern)?,
            // A plain string stays whole, so that a `/` in it is refused.
            NamePart::Variable { variable, .. } if !self.references.contains_key(field) => {
                vec![(variable.as_str(), value)]
            }
            NamePart::Variable { variable, .. } => {
                vec![(variable.as_str(), value.rsplit('/').next().unwrap_or_default().to_owned())]
            }
        };
        let project = container_of(&form.pattern).filter(|found| found.0 == Container::Project).map(|found| found.1);
        for (variable, value) in found {
            let first = values.entry(variable).or_insert_with(|| value.clone());
            // A number and an id may be one project; the service will tell.
            let respelt = project == Some(variable) && first.parse::<u64>().is_ok() != value.parse::<u64>().is_ok();
            if *first != value && !respelt {
                return Err(mistake(format!("has the {variable} {value:?}, but another field has {first:?}")));
            }
        }
        Ok(())
    }

    fn value(&self, field: &str) -> Option<String> {
        let plain = || match json_at(self.object.spec(), field)? {
            Value::String(text) => Some(text.clone()),
            Value::Number(number) => Some(number.to_string()),
            _ => None,
        };
        self.references.get(field).cloned().or_else(plain).filter(|value| !value.is_empty())
    }

    fn annotation_key(&self, container: Container) -> String {
        self.kind.qualified(&format!("{}-id", container.singular()))
    }

    /// The folder or organization that the annotations name, for a resource whose name does not hold it.
    pub fn annotated_parent(&self) -> Result<Option<(Level, String)>, Blocked> {
        let find = |container: Container| {
            let (level, id) = Locator { pinned: None, ..*self }.default_container(container)?;
            // A namespace says where new resources go, and moves none.
            (level == Level::ObjectAnnotation || self.pinned.is_none())
                .then(|| (level, format!("{}/{id}", container.collection())))
        };
        let containers = [Container::Folder, Container::Organization];
        match containers.map(find) {
            [Some((one, _)), Some((other, _))] if one == other => {
                let [one, other] = containers.map(|container| self.annotation_key(container));
                Err(Blocked::new(format!("the annotations {one} and {other} both apply; remove one")))
            }
            found => Ok(found.into_iter().flatten().min()),
        }
    }

    /// The id of a container that the spec does not name.
    pub fn default_container(&self, container: Container) -> Option<(Level, &'a str)> {
        let key = self.annotation_key(container);
        let annotated = |object: &'a Object| {
            let value = object.annotation(&key).filter(|value| !value.is_empty())?;
            Some(value.strip_prefix(container.collection()).and_then(|id| id.strip_prefix('/')).unwrap_or(value))
        };
        if let Some(id) = annotated(self.object) {
            return Some((Level::ObjectAnnotation, id));
        }
        if let Some((name, (pinned, variable))) =
            self.pinned.and_then(|name| Some((name, container_of(name.pattern())?)))
        {
            return name.get(variable).filter(|_| pinned == container).map(|id| (Level::NamespaceAnnotation, id));
        }
        let namespace = self.object.namespace()?;
        let inherited = self.snapshot.get(&ObjectKey::namespace(namespace)).and_then(|namespace| annotated(namespace));
        let by_name = (container == Container::Project).then_some((Level::NamespaceName, namespace));
        inherited.map(|id| (Level::NamespaceAnnotation, id)).or(by_name)
    }
}
