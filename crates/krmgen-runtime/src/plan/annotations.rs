//! The annotations that steer the controller, on an object or on its namespace.

use std::collections::BTreeMap;
use std::time::Duration;

use krmgen_definition::{AnnotationEffect, Definition, Input};
use krmgen_kind::FieldError;

use super::Blocked;
use crate::catalog::LoadedKind;
use crate::k8s::{Object, json_at};

/// Our finalizer, under the project's domain.
pub const FINALIZER: &str = "finalizer";
/// The annotation for an object's own resync period, under the project's domain.
pub const INTERVAL_ANNOTATION: &str = "reconcile-interval-in-seconds";
/// The annotation that holds the sync record, under the project's domain.
pub const RECORD_ANNOTATION: &str = "sync-record";
/// The annotation that holds the digest of the plan that may be carried out, under the project's domain.
pub const APPROVAL_ANNOTATION: &str = "approved-plan";

/// All that a user may set for any kind.
const KNOWN: [&str; 17] = [
    "adoption-policy",
    "deletion-policy",
    "folder-id",
    "force-destroy",
    "mode",
    "organization-id",
    "output-config-map",
    "output-config-map-keys",
    "output-secret",
    "output-secret-keys",
    "project-id",
    "reconcile-cookie",
    "reconciler",
    "replacement-policy",
    "unmanaged",
    APPROVAL_ANNOTATION,
    INTERVAL_ANNOTATION,
];

/// What deleting an object does to its resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum DeletionPolicy {
    Delete,
    Abandon,
}

/// Whether an object takes over a resource that it did not create.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum AdoptionPolicy {
    Adopt,
    Never,
}

/// How far the controller goes for an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Mode {
    /// Create, update and delete its resource
    Manage,
    /// The same, once each plan is approved
    Approve,
    /// Read its resource and report how it differs
    Observe,
    /// Make no call
    Pause,
}

impl Mode {
    /// Whether the object holds its resource, and may write to it.
    pub fn manages(self) -> bool {
        matches!(self, Self::Manage | Self::Approve)
    }
}

/// The annotations of one object, as a kind's controller reads them.
#[derive(Clone, Copy)]
pub struct Annotations<'a> {
    kind: &'a LoadedKind,
    object: &'a Object,
}

impl<'a> Annotations<'a> {
    pub fn of(kind: &'a LoadedKind, object: &'a Object) -> Self {
        Self { kind, object }
    }

    /// Fails for each key that is nearly one of ours, and for each value that the kind's own annotations do not have,
    /// since what it was meant to protect would go unprotected.
    pub fn check_spelling(self) -> Result<(), Blocked> {
        let mistakes = self.object.metadata_map("annotations").filter_map(|(key, _)| {
            let message = format!("is not known; did you mean `{}`?", self.kind.qualified(self.meant_by(key)?));
            Some(FieldError { path: format!("metadata.annotations.{key}"), message })
        });
        let mistakes: Vec<_> = mistakes.collect();
        if mistakes.is_empty() { self.effects().map(drop) } else { Err(mistakes.into()) }
    }

    /// What each of the kind's own annotations does, and each spec field that acts as one, after its name for people.
    fn effects(self) -> Result<Vec<(String, &'a AnnotationEffect)>, Blocked> {
        let expected = |values: &BTreeMap<String, _>| {
            values.keys().map(|value| format!("`{value}`")).collect::<Vec<_>>().join(" or ")
        };
        let mut effects = Vec::new();
        for (name, values) in &self.kind.definition.methods.annotations {
            let effect = self.setting(name, &expected(values), |value| values.get(value))?;
            effects.extend(effect.map(|it| (format!("the annotation {}", self.kind.qualified(name)), it)));
        }
        for (path, values) in &self.kind.definition.methods.spec_effects {
            let Some(value) = json_at(self.object.spec(), path).filter(|value| *value != "") else { continue };
            let (path, effect) = (format!("spec.{path}"), value.as_str().and_then(|value| values.get(value)));
            let effect = effect.ok_or_else(|| Blocked::at(&path, format!("{value} must be {}", expected(values))))?;
            effects.push((path, effect));
        }
        Ok(effects)
    }

    /// A sentence for each annotation that is accepted and not carried out.
    pub fn ignored(self) -> impl Iterator<Item = String> {
        self.effects().into_iter().flatten().filter_map(|(name, effect)| match effect {
            AnnotationEffect::Ignored(why) => Some(format!("{name} is ignored: {why}")),
            AnnotationEffect::Nothing | AnnotationEffect::Abandon | AnnotationEffect::Gives(_) => None,
        })
    }

    /// The fields that annotations give, each with its value.
    pub fn given(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.kind.definition.methods.annotations.iter().filter_map(move |(name, effects)| {
            let value = self.object.annotation(&self.kind.qualified(name))?;
            let AnnotationEffect::Gives(field) = effects.get(value)? else { return None };
            Some((field.as_str(), value))
        })
    }

    /// The names of the annotations that only this kind has.
    fn of_kind(self) -> impl Iterator<Item = &'a str> + Clone {
        let Definition { methods, issued, .. } = &self.kind.definition;
        let writes = [&methods.create, &methods.update, &methods.delete].into_iter().flatten();
        let sent = writes.flat_map(|method| method.request.values()).filter_map(|input| match input {
            Input::Annotation(name) => Some(name),
            _ => None,
        });
        let stop = methods.stop.iter().map(|stop| &stop.annotation);
        let in_status = issued.iter().filter_map(|issued| Some(&issued.in_status.as_ref()?.unless));
        sent.chain(methods.annotations.keys()).chain(stop).chain(in_status).map(String::as_str)
    }

    /// The names of all the annotations that a user may set for the kind.
    pub fn known(self) -> impl Iterator<Item = &'a str> + Clone {
        KNOWN.into_iter().chain(self.of_kind())
    }

    /// The annotations that change what a call does, each with its value.
    pub fn of_calls(self) -> BTreeMap<&'a str, &'a str> {
        let names = self.of_kind().chain(["force-destroy"]);
        names.filter_map(|name| Some((name, self.object.annotation(&self.kind.qualified(name))?))).collect()
    }

    /// The annotation of ours that `key` is a near miss of.
    fn meant_by(self, key: &str) -> Option<&'a str> {
        let (domain, name) = key.split_once('/')?;
        let ours = self.kind.definition.domain.as_str();
        let mut known = self.known();
        if domain != ours {
            return known.find(|known| *known == name).filter(|_| strsim::osa_distance(domain, ours) == 1);
        } else if name == RECORD_ANNOTATION || known.clone().any(|known| known == name) {
            return None;
        }
        let plain = |name: &str| name.to_lowercase().replace(['-', '_', '.'], "");
        let distances = known.map(|known| (strsim::osa_distance(&plain(name), &plain(known)), known));
        distances.min().filter(|(distance, known)| *distance <= (known.len() / 4).min(2)).map(|(_, known)| known)
    }

    pub fn deletion_policy(self) -> Result<Option<DeletionPolicy>, Blocked> {
        if self.effects().is_ok_and(|effects| effects.iter().any(|(_, effect)| **effect == AnnotationEffect::Abandon)) {
            return Ok(Some(DeletionPolicy::Abandon));
        }
        self.setting("deletion-policy", "`delete` or `abandon`", |value| match value {
            "delete" => Some(DeletionPolicy::Delete),
            "abandon" => Some(DeletionPolicy::Abandon),
            _ => None,
        })
    }

    pub fn adoption_policy(self) -> Result<Option<AdoptionPolicy>, Blocked> {
        self.setting("adoption-policy", "`adopt` or `never`", |value| match value {
            "adopt" => Some(AdoptionPolicy::Adopt),
            "never" => Some(AdoptionPolicy::Never),
            _ => None,
        })
    }

    pub fn mode(self) -> Result<Option<Mode>, Blocked> {
        self.setting("mode", "`manage`, `approve`, `observe` or `pause`", |value| {
            clap::ValueEnum::from_str(value, false).ok()
        })
    }

    /// Whether an edit of an immutable field may delete the resource and create another, once that is approved.
    pub fn may_replace(self) -> Result<bool, Blocked> {
        let parse = |value: &str| ["replace", "never"].contains(&value).then_some(value == "replace");
        self.setting("replacement-policy", "`replace` or `never`", parse).map(Option::unwrap_or_default)
    }

    pub fn approved_plan(self) -> Option<&'a str> {
        self.object.annotation(&self.kind.qualified(APPROVAL_ANNOTATION)).map(str::trim)
    }

    pub fn force_destroy(self) -> Result<bool, Blocked> {
        self.setting("force-destroy", "`true` or `false`", |value| value.parse().ok()).map(Option::unwrap_or_default)
    }

    /// The object's own resync period. Zero turns resyncs off.
    pub fn interval(self) -> Result<Option<Duration>, Blocked> {
        self.setting(INTERVAL_ANNOTATION, "a whole number from 0 to 2147483647", |value| {
            u64::try_from(value.parse::<i32>().ok()?).ok().map(Duration::from_secs)
        })
    }

    fn setting<T>(self, name: &str, expected: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>, Blocked> {
        let key = self.kind.qualified(name);
        let mistake =
            |value| Blocked::at(format!("metadata.annotations.{key}"), format!("{value:?} must be {expected}"));
        self.object.annotation(&key).map(|value| parse(value).ok_or_else(|| mistake(value))).transpose()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::plan::tests::fixture::Case;

    fn mistake(key: &str) -> Option<String> {
        let object = Object(json!({"metadata": {"annotations": {key: "abandon"}}}));
        Annotations::of(&Case::new(json!({})).kind, &object).check_spelling().err().map(|blocked| blocked.message)
    }

    #[test]
    fn a_near_miss_of_a_name_or_of_the_domain_is_refused() {
        for name in ["deletion-polcy", "deletionPolicy", "deletion_policy", "Deletion-Policy", "delition-policey"] {
            let message = mistake(&format!("example.com/{name}")).unwrap();
            assert!(message.ends_with("did you mean `example.com/deletion-policy`?"), "{message}");
        }
        assert!(mistake("exmaple.com/deletion-policy").is_some() && mistake("example.com/mdoe").is_some());
    }

    #[test]
    fn a_spec_field_can_abandon_and_a_slip_in_it_blocks() {
        let mut kind = Case::new(json!({})).kind;
        let values = [("KEEP".into(), AnnotationEffect::Abandon), ("DROP".into(), AnnotationEffect::Nothing)];
        kind.definition.methods.spec_effects.insert("fate".into(), values.into());
        let policy = |fate: &str| {
            let annotations = json!({"example.com/deletion-policy": "delete"});
            let object = Object(json!({"metadata": {"annotations": annotations}, "spec": {"fate": fate}}));
            let annotations = Annotations::of(&kind, &object);
            annotations.check_spelling().and_then(|()| annotations.deletion_policy()).map_err(|it| it.message)
        };
        assert_eq!(policy("KEEP"), Ok(Some(DeletionPolicy::Abandon)));
        assert_eq!([policy("DROP"), policy("")], [const { Ok(Some(DeletionPolicy::Delete)) }; 2]);
        assert_eq!(policy("keep").unwrap_err(), "spec.fate: \"keep\" must be `DROP` or `KEEP`");
    }

    #[test]
    fn ours_and_those_of_other_tools_pass() {
        let ours = KNOWN.map(|name| format!("example.com/{name}"));
        let others = ["example.com/state-into-spec", "example.com/team", "alpha.example.com/reconciler", "a.io/mode"];
        for key in ours.iter().map(String::as_str).chain(others) {
            assert_eq!(mistake(key), None);
        }
    }
}
