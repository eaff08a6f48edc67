//! Resolves a checked spec against what it depends on, and maps it to the resource message, once.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use krmgen_definition::Container;
use krmgen_kind::{Part, ResourceName};
use prost_reflect::{DynamicMessage, Value};
use serde_json::Value as Json;

use super::given::Given;
use super::identity::{Level, Locator, container_of, name_fields, part_fields};
use super::labels::{WantedLabels, marker_for};
use super::place::Place;
use super::readiness::require_ready;
use super::reference::ReferenceSlot;
use super::secret::SecretSlot;
use super::spec_path::{Unmanaged, spec_path};
use super::{Annotations, Blocked, Checked, History, Links, Location, Secrets};
use crate::catalog::LoadedKind;
use crate::k8s::{ObjectKey, Snapshot};
use crate::message::{self, is_within, join};

/// What an object asks for. It has no `Debug`, since it holds secrets.
pub struct Desired {
    /// With references and secrets resolved.
    pub spec: Json,
    pub location: Location,
    pub message: DynamicMessage,
    pub secrets: Secrets,
    pub links: Links,
    /// A sentence for each field that is given and never sent.
    pub ignored: Vec<String>,
    /// What else people should know, though it blocks nothing.
    pub warnings: Vec<String>,
    pub(super) given: Given,
    pub(super) labels: Option<WantedLabels>,
    pub(super) marker: Option<String>,
    pub(super) unmanaged: Unmanaged,
    /// Whether the parent in the message is the namespace's default, which counts only for a create.
    pub(super) has_default_parent: bool,
    /// Whether the resource may be stopped for an edit.
    pub(super) may_stop: bool,
}

impl Desired {
    /// Changes when the spec, or a value that it takes from another object, does. Never stored.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        // Not the name, which status gives once the service has assigned it. That is no edit.
        let parent = self.location.parent.as_ref();
        (self.spec.to_string(), message::message_to_json(&self.message).to_string(), parent).hash(&mut hasher);
        for origin in self.secrets.0.iter().filter_map(|input| input.origin.as_ref()) {
            origin.version.hash(&mut hasher);
        }
        hasher.finish()
    }

    /// Whether the spec asks for `false`, `0`, `""`, `[]` or `{}`, which a read that hides the field seems to confirm.
    pub fn has_blanks(&self) -> bool {
        self.given.has_blanks()
    }

    /// Whether a metadata label that was applied is gone. That leaves no trace in an object's generation or its times.
    pub fn has_lost_a_label(&self, applied: &BTreeSet<String>) -> bool {
        let from_metadata = self.labels.as_ref().filter(|wanted| wanted.spec_path.is_none());
        from_metadata.is_some_and(|wanted| !applied.iter().all(|key| wanted.labels.contains_key(key)))
    }

    /// The path in the object of the value at `place`.
    pub(super) fn path_for_people(&self, kind: &LoadedKind, place: &Place<'_>) -> String {
        let key = || {
            let (map, key) = place.exact.strip_suffix("\"]")?.rsplit_once("[\"")?;
            Some(join(self.given.spec_path(map)?, key))
        };
        let known = self.given.spec_path(&place.exact).map(str::to_owned).or_else(key);
        known.or_else(|| spec_path(&kind.definition.layout, &place.path)).unwrap_or_else(|| place.exact.clone())
    }
}

impl Checked<'_> {
    /// The objects that the snapshot should hold.
    pub fn dependencies(&self) -> HashSet<ObjectKey> {
        let referents = self.references.iter().filter_map(ReferenceSlot::dependency);
        let secrets = self.secrets.iter().filter_map(SecretSlot::dependency);
        referents.chain(secrets).cloned().chain(self.namespace_dependency()).collect()
    }

    /// The objects that [`Self::locate`] needs.
    pub fn name_dependencies(&self) -> HashSet<ObjectKey> {
        let parts = name_fields(&self.kind.definition.identity);
        let slots = self.references.iter().filter(|slot| parts.contains(slot.field()));
        slots.filter_map(ReferenceSlot::dependency).cloned().chain(self.namespace_dependency()).collect()
    }

    /// The namespace, if its annotations may give a container.
    fn namespace_dependency(&self) -> Option<ObjectKey> {
        let has_container =
            self.kind.definition.identity.forms.iter().any(|form| container_of(&form.pattern).is_some());
        let needed = has_container || self.references.iter().any(ReferenceSlot::expands);
        self.object.namespace().filter(|_| needed).map(ObjectKey::namespace)
    }

    /// The location alone, which needs only the references that are parts of the name.
    pub fn locate(&self, snapshot: &Snapshot) -> Result<Location, Blocked> {
        let parts = name_fields(&self.kind.definition.identity);
        let references = self.look_up(snapshot, &mut Links::default(), |path| parts.contains(path))?;
        Locator { kind: self.kind, object: self.object, snapshot, references: &references, pinned: None }.locate()
    }

    /// `pinned` is the name that the resource has already.
    pub fn resolve(
        &self,
        snapshot: &Snapshot,
        pinned: Option<&ResourceName>,
        history: &History<'_>,
    ) -> Result<Desired, Blocked> {
        let (kind, object) = (self.kind, self.object);
        let mut links = Links::default();
        let references = self.look_up(snapshot, &mut links, |_| true)?;
        self.references.iter().try_for_each(|slot| require_ready(kind, object, slot, snapshot))?;
        let locator = Locator { kind, object, snapshot, references: &references, pinned };
        let location = locator.locate()?;

        let mut spec = object.spec().clone();
        let variable = |name: &str| {
            let container = Container::ALL.into_iter().find(|container| container.singular() == name);
            let region = || Some(location.scope()?.get("zone").filter(|_| name == "region")?.rsplit_once('-')?.0);
            let own = location.scope().and_then(|scope| scope.get(name)).or_else(region);
            own.or_else(|| Some(locator.default_container(container?)?.1))
        };
        let roams = kind.definition.identity.location_field.is_some();
        let beside = location.name.as_ref().filter(|_| roams).map(ResourceName::pattern);
        let parts = part_fields(&kind.definition.identity);
        for slot in &self.references {
            let (Some(value), Some(json)) = (references.get(slot.field()), spec.pointer_mut(&slot.pointer)) else {
                continue;
            };
            *json = match slot.complete(value, beside, variable) {
                // The name has been built from it already.
                Err(_) if parts.contains(slot.field()) => slot.wrap(value.clone()),
                completed => completed?,
            };
        }
        let (mut secrets, mut unmapped) = (Secrets::default(), Vec::new());
        for slot in &self.secrets {
            unmapped.extend(slot.resolve(snapshot, &mut spec, &mut secrets)?);
        }
        for pointer in &self.unset {
            spec.pointer_mut(pointer).map(Json::take);
        }

        let encoded = kind.code.mapper(Part::Spec).to_proto(&kind.pool, &spec)?;
        let mut message = DynamicMessage::decode(kind.message.clone(), encoded.as_slice())?;
        for (exact, text) in unmapped {
            set_exact(&mut message, &Place::root(kind), &exact, &text);
        }
        for (field, value) in Annotations::of(kind, object).given() {
            message::set_json(&mut message, field, value.into());
        }
        let has_default_parent = fill_parent(&locator, &mut message)? == Some(Level::NamespaceAnnotation);
        secrets.extend_from(kind, &message);
        secrets.extend_from_options(kind, &spec);
        secrets.check_count()?;
        let labels = WantedLabels::read(kind, object, &self.given, &message, history)?;
        let (given, unmanaged) = (self.given.clone(), self.unmanaged.clone());
        let ignored = self.ignored.iter().cloned().chain(Annotations::of(kind, object).ignored()).collect();
        let warnings = self.warnings.clone();
        let (marker, stop) = (marker_for(kind, object), kind.definition.methods.stop.as_ref());
        Ok(Desired {
            spec,
            location,
            message,
            secrets,
            links,
            ignored,
            warnings,
            given,
            labels,
            marker,
            unmanaged,
            has_default_parent,
            may_stop: stop.is_some_and(|stop| object.annotation(&kind.qualified(&stop.annotation)) == Some("true")),
        })
    }

    fn look_up(
        &self,
        snapshot: &Snapshot,
        links: &mut Links,
        wanted: impl Fn(&str) -> bool,
    ) -> Result<BTreeMap<&str, String>, Blocked> {
        let slots = self.references.iter().filter(|slot| wanted(slot.field()));
        slots.map(|slot| Ok((slot.field(), slot.look_up(snapshot, links)?))).collect()
    }
}

/// Takes the parent from the annotations, where the message holds it and the spec gives none.
fn fill_parent(locator: &Locator<'_>, message: &mut DynamicMessage) -> Result<Option<Level>, Blocked> {
    let field = locator.kind.definition.identity.parent_field.as_ref();
    let Some(field) = field.filter(|field| message::get(message, field).is_none()) else { return Ok(None) };
    let found = locator.annotated_parent()?;
    Ok(found.and_then(|(level, parent)| message::set_json(message, field, parent.into()).map(|()| level)))
}

/// Sets the string at an exact proto path, in elements that the mapper has made.
fn set_exact(message: &mut DynamicMessage, place: &Place<'_>, exact: &str, text: &str) {
    let mut fields = place.kind.as_message().into_iter().flat_map(prost_reflect::MessageDescriptor::fields);
    let Some(field) = fields.find(|field| is_within(exact, &place.field(field).exact)) else { return };
    let place = place.field(&field);
    if place.exact == exact {
        let is_bytes = field.kind() == prost_reflect::Kind::Bytes;
        let value = if is_bytes { Value::Bytes(text.to_owned().into()) } else { Value::String(text.to_owned()) };
        message.try_set_field(&field, value).ok();
        return;
    }
    for (place, inner) in place.messages_in(message.get_field_mut(&field)) {
        if is_within(exact, &place.exact) {
            set_exact(inner, &place, exact, text);
        }
    }
}
