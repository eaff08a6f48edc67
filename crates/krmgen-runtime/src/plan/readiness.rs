//! When a referent's value may be used. A new object waits until its referent is Ready. One that is in place goes on
//! while its referent is being updated or deleted.

use super::reference::ReferenceSlot;
use super::{Blocked, RECORD_ANNOTATION, Reason};
use crate::catalog::LoadedKind;
use crate::k8s::{Object, Snapshot};

/// Paths that tell the name which a resource is meant to get, whether or not it exists.
const INTENDED_NAME: [&str; 2] = ["metadata.name", "spec.resourceID"];
/// What a status holds even if its object has never had a resource.
const BOOKKEEPING: [&str; 4] = ["conditions", "observedGeneration", "syncRecord", "lastChange"];

pub fn require_ready(
    kind: &LoadedKind,
    referrer: &Object,
    slot: &ReferenceSlot<'_>,
    snapshot: &Snapshot,
) -> Result<(), Blocked> {
    let Some((key, target)) = slot.dependency().zip(slot.target()) else { return Ok(()) };
    let Some(referent) = snapshot.get(key) else { return Ok(()) };
    let path = target.value_from.iter().find(|path| referent.text(path).is_some());
    let is_guess = path.is_some_and(|path| INTENDED_NAME.contains(&path.as_str())) && !shows_a_resource(referent);
    // Only the kinds of our own domain are known to get a Ready condition.
    let will_report = target.group.strip_suffix(&kind.definition.domain).is_some_and(|start| start.ends_with('.'));
    let has_record = referrer.annotation(&kind.qualified(RECORD_ANNOTATION)).is_some();
    let is_in_place = has_record || referrer.is_ready() || shows_a_resource(referrer);
    let may_go_on = match referent.ready() {
        // `plan` reads manifests that are yet to be applied together.
        _ if referent.uid().is_empty() || has_been_ready(referent) => true,
        _ if referrer.is_settled() || referrer.is_deleting() => true,
        None => !(is_guess && will_report),
        Some(_) => !is_guess && (is_in_place || kind.definition.identity.takes_unready_referents),
    };
    if may_go_on {
        Ok(())
    } else {
        Err(Blocked::because(Reason::DependencyNotReady, format!("reference {key} is not ready")))
    }
}

/// An object that only observes is not Ready while its resource differs, though that is there to be used.
fn has_been_ready(object: &Object) -> bool {
    let is_observed = Reason::Drifted.is_of(object.ready()) && object.external_ref().is_some();
    object.is_ready() || object.text("status.lastSyncTime").is_some() || is_observed
}

fn shows_a_resource(object: &Object) -> bool {
    object.status().as_object().is_some_and(|status| status.keys().any(|key| !BOOKKEEPING.contains(&key.as_str())))
}

#[cfg(test)]
mod tests {
    use krmgen_definition::{Reference, Target};
    use serde_json::{Value, json};

    use super::*;
    use crate::plan::position::At;
    use crate::plan::tests::fixture::Case;

    fn object(status: &Value) -> Object {
        Object(json!({"metadata": {"name": "one", "namespace": "demo", "uid": "u", "generation": 1}, "status": status}))
    }

    fn ready(status: &str, more: &Value) -> Value {
        let mut all = json!({"observedGeneration": 1, "conditions": [{"type": "Ready", "status": status}]});
        more.as_object().into_iter().flatten().for_each(|(key, value)| all[key] = value.clone());
        all
    }

    fn goes_on(group: &str, referrer: &Value, referent: &Value) -> bool {
        let value_from = vec!["spec.resourceID".into(), "metadata.name".into()];
        let reference = Reference {
            targets: vec![Target { group: group.into(), value_from, ..Target::default() }],
            ..Reference::default()
        };
        let referrer = object(referrer);
        let slot = ReferenceSlot::read(&reference, &json!({"name": "one"}), &At::default(), &referrer).unwrap();
        let snapshot = Snapshot::from_iter([(slot.dependency().unwrap().clone(), object(referent).into())]);
        require_ready(&Case::new(json!({})).kind, &referrer, &slot, &snapshot).is_ok()
    }

    #[test]
    fn a_name_is_never_guessed_and_an_object_in_place_goes_on() {
        let (none, made) = (Value::Null, json!({"number": "7"}));
        let (failing, updating) = (ready("False", &none), ready("False", &made));
        let in_place = ready("False", &json!({"externalRef": "widgets/one"}));
        for (referrer, referent, expected) in [
            (&none, &none, false),
            (&none, &failing, false),
            (&none, &updating, false),
            (&none, &ready("True", &none), true),
            (&none, &ready("False", &json!({"lastSyncTime": "2025-01-01T00:00:00Z"})), true),
            (&in_place, &none, false),
            (&in_place, &failing, false),
            (&in_place, &updating, true),
            (&ready("True", &none), &failing, true),
        ] {
            assert_eq!(goes_on("town.example.com", referrer, referent), expected, "{referrer} to {referent}");
        }
    }

    #[test]
    fn a_kind_of_another_domain_need_not_have_a_status() {
        assert!(goes_on("town.example.org", &Value::Null, &Value::Null));
        assert!(!goes_on("town.example.org", &Value::Null, &ready("False", &Value::Null)));
    }
}
