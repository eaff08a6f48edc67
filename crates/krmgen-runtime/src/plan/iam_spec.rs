//! Resolves the spec of one of the IAM kinds: its `resourceRef` to a policy, and each `memberFrom` to a member.

use std::collections::{BTreeMap, HashSet};

use krmgen_definition::{Container, Identity, PolicyRole, PolicyRules, PolicyTarget};
use krmgen_kind::{FieldError, NamePattern, ResourceName};
use prost_reflect::DynamicMessage;
use serde_json::{Value, json};

use super::identity::{Locator, container_of};
use super::position::At;
use super::readiness::require_ready;
use super::reference::ReferenceSlot;
use super::{Blocked, Checked, Desired, Links, Location, Secrets};
use crate::iam::{policy_name, target_of};
use crate::k8s::{ObjectKey, Snapshot};

const TARGET: &str = "spec.resourceRef";

pub struct IamSpec<'c, 'a> {
    checked: &'c Checked<'a>,
    rules: &'a PolicyRules,
    kind: &'a str,
    target: &'a PolicyTarget,
    /// None where the target is the object's own project, folder or organization.
    reference: Option<ReferenceSlot<'a>>,
    /// Each with the JSON pointer of what holds it, and the prefix of its value.
    members: Vec<(String, ReferenceSlot<'a>, &'a str)>,
}

fn mistake(path: &str, message: impl Into<String>) -> FieldError {
    FieldError { path: path.to_owned(), message: message.into() }
}

impl<'c, 'a> IamSpec<'c, 'a> {
    /// None for an object of any other kind.
    pub fn read(checked: &'c Checked<'a>) -> Result<Option<Self>, Blocked> {
        let (Some(rules), spec) = (checked.kind.definition.policy(), checked.object.spec()) else { return Ok(None) };
        let given = &spec["resourceRef"];
        let kind = given["kind"].as_str().unwrap_or_default();
        let (kind, target) = rules.targets.get_key_value(kind).ok_or_else(|| {
            let closest = krmgen_yaml::closest(kind, rules.targets.keys().map(String::as_str));
            let remedy =
                closest.map_or("`kubectl explain` lists those that do".into(), |it| format!("did you mean `{it}`?"));
            Blocked::at(format!("{TARGET}.kind"), format!("`{kind}` is not known to have a policy; {remedy}"))
        })?;
        let named = json!({"name": given["name"], "namespace": given["namespace"], "external": given["external"]});
        let is_named = ["name", "external"].iter().any(|key| given[key].as_str().is_some_and(|text| !text.is_empty()));
        let at = At { spec: TARGET.into(), ..At::default() };
        let reference = is_named.then(|| ReferenceSlot::read(&target.reference, &named, &at, checked.object));
        let reference = reference.transpose().map_err(|mistake| vec![mistake])?;

        let mut read = Self { checked, rules, kind, target, reference, members: Vec::new() };
        let mistakes: Vec<_> =
            holders(rules.role, spec).iter().filter_map(|(at, it)| read.member(at, it).err()).collect();
        if mistakes.is_empty() { Ok(Some(read)) } else { Err(mistakes.into()) }
    }

    fn member(&mut self, at: &At, holder: &Value) -> Result<(), FieldError> {
        let sources: Vec<_> =
            holder["memberFrom"].as_object().into_iter().flatten().filter(|(_, it)| !it.is_null()).collect();
        let (field, given) = match (holder["member"].as_str().filter(|member| !member.is_empty()), &sources[..]) {
            (Some(_), []) => return Ok(()),
            (None, [only]) => *only,
            _ if self.rules.members.is_empty() => return Err(mistake(&at.spec, "must have a `member`")),
            _ => return Err(mistake(&at.spec, "must have either `member`, or `memberFrom` with one reference")),
        };
        let path = format!("{}.memberFrom.{field}", at.spec);
        let source = self.rules.members.get(field).ok_or_else(|| mistake(&path, "unknown field"))?;
        let reference = source.by_type.get(given["type"].as_str().unwrap_or_default()).ok_or_else(|| {
            let types: Vec<_> = source.by_type.keys().map(String::as_str).collect();
            mistake(&format!("{path}.type"), format!("must be {}", types.join(" or ")))
        })?;
        let named = json!({"name": given["name"], "namespace": given["namespace"]});
        let slot = ReferenceSlot::read(reference, &named, &At { spec: path, ..At::default() }, self.checked.object)?;
        self.members.push((at.pointer.clone(), slot, &source.prefix));
        Ok(())
    }

    /// The objects that tell its members.
    pub fn members(&self) -> impl Iterator<Item = ObjectKey> {
        self.members.iter().filter_map(|(_, slot, _)| slot.dependency().cloned())
    }

    pub fn name_dependencies(&self) -> HashSet<ObjectKey> {
        let referent = self.reference.as_ref().and_then(ReferenceSlot::dependency).cloned();
        referent.into_iter().chain(self.checked.object.namespace().map(ObjectKey::namespace)).collect()
    }

    /// `pinned` is the policy that the object is tied to already.
    pub fn locate(&self, snapshot: &Snapshot, pinned: Option<&ResourceName>) -> Result<Location, Blocked> {
        let Checked { kind, object, .. } = *self.checked;
        let pinned = pinned.and_then(|name| target_of(self.rules, name.as_str())).map(|(_, target)| target);
        let locator = Locator { kind, object, snapshot, references: &BTreeMap::new(), pinned: pinned.as_ref() };
        let default = |container: Container| locator.default_container(container).map(|(_, id)| id);
        let value = self.reference.as_ref().map(|slot| slot.look_up(snapshot, &mut Links::default())).transpose()?;

        let identity = &self.target.policy.identity;
        // A bare id is the last variable, and only a container can be left out.
        let complete = |pattern: &NamePattern| {
            let container = |variable: &str| default(container_of(pattern).filter(|(_, own)| *own == variable)?.0);
            let id = |variable: &str| value.as_deref().filter(|_| pattern.id_variable() == Some(variable));
            pattern.format(|variable| id(variable).or_else(|| container(variable))).ok()
        };
        let target = match value.as_deref().filter(|value| value.contains('/')) {
            Some(name) => identity.parse(name).map_err(|error| Blocked::at(TARGET, error.to_string()))?,
            None => identity.forms.iter().find_map(|form| complete(&form.pattern)).ok_or_else(|| {
                let forms: Vec<_> = identity.forms.iter().map(|form| form.pattern.to_string()).collect();
                Blocked::at(TARGET, format!("must have a `name`, or an `external` of the form {}", forms.join(" or ")))
            })?,
        };
        let target =
            self.target.resource.as_ref().and_then(|it| spelt_in_full(&it.identity, &target)).unwrap_or(target);
        Ok(Location::of(policy_name(&kind.definition.identity, self.kind, &target)?))
    }

    /// Its spec has a `member` beside each `memberFrom`.
    pub fn resolve(&self, snapshot: &Snapshot, pinned: Option<&ResourceName>) -> Result<Desired, Blocked> {
        let (checked, location) = (self.checked, self.locate(snapshot, pinned)?);
        for slot in self.reference.iter().chain(self.members.iter().map(|(_, slot, _)| slot)) {
            require_ready(checked.kind, checked.object, slot, snapshot)?;
        }
        let mut spec = checked.object.spec().clone();
        for (pointer, slot, prefix) in &self.members {
            let value = slot.look_up(snapshot, &mut Links::default())?;
            if let Some(holder) = spec.pointer_mut(pointer) {
                holder["member"] = format!("{prefix}{}", value.strip_prefix(prefix).unwrap_or(&value)).into();
            }
        }
        Ok(Desired {
            spec,
            location,
            message: DynamicMessage::new(checked.kind.message.clone()),
            secrets: Secrets::default(),
            links: Links::default(),
            ignored: checked.ignored.clone(),
            warnings: checked.warnings.clone(),
            given: checked.given.clone(),
            labels: None,
            marker: None,
            unmanaged: checked.unmanaged.clone(),
            has_default_parent: false,
            may_stop: false,
        })
    }
}

/// Where a name is made from the id, as an address is, the id settles the rest. So all spellings name one policy.
fn spelt_in_full(identity: &Identity, name: &ResourceName) -> Option<ResourceName> {
    let id = identity.whole_id(name.id(), |variable| name.get(variable).map(str::to_owned));
    let words = identity.id_template.as_ref()?.capture(&id)?;
    let mut patterns = identity.forms.iter().map(|form| &form.pattern);
    let pattern = patterns.find(|pattern| pattern.parse(name.as_str()).is_ok())?;
    let value = |variable: &str| match words.get(variable) {
        _ if pattern.id_variable() == Some(variable) => Some(id.as_str()),
        word => word.map(String::as_str).or(name.get(variable)),
    };
    pattern.format(value).ok()
}

/// The parts of a spec that have a `member` or a `memberFrom`.
fn holders(role: PolicyRole, spec: &Value) -> Vec<(At, &Value)> {
    let at = |spec, pointer| At { spec, pointer, ..At::default() };
    let mut found = Vec::from_iter((role == PolicyRole::Member).then(|| (at("spec".into(), String::new()), spec)));
    let bindings = spec["bindings"].as_array().filter(|_| role == PolicyRole::Partial);
    for (outer, binding) in bindings.into_iter().flatten().enumerate() {
        for (inner, member) in binding["members"].as_array().into_iter().flatten().enumerate() {
            let place =
                at(format!("spec.bindings[{outer}].members[{inner}]"), format!("/bindings/{outer}/members/{inner}"));
            found.push((place, member));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use krmgen_definition::{NameForm, Text};

    use super::*;

    #[test]
    fn an_address_says_which_project_its_target_is_in() {
        let form = NameForm { pattern: "projects/{project}/robots/{robot}".parse().unwrap(), parts: Vec::new() };
        let id_template = Some(Text("{id}@{project}.example.com".into()));
        let identity = Identity { forms: vec![form], id_template, ..Identity::default() };
        let spelt = |name| spelt_in_full(&identity, &identity.parse(name).unwrap()).map(|name| name.to_string());
        for name in [
            "projects/-/robots/r2@acme.example.com",
            "projects/other/robots/r2@acme.example.com",
            "projects/acme/robots/r2",
        ] {
            assert_eq!(spelt(name).as_deref(), Some("projects/acme/robots/r2@acme.example.com"));
        }
        assert_eq!(spelt("projects/acme/robots/r2@elsewhere.test"), None);
    }
}
