//! Gives the lifecycle the facts of a kind and of an object, in its own types.

use std::time::Duration;

use krmgen_definition::{IdSource, Input};

use super::iam::held;
use crate::catalog::LoadedKind;
use crate::iam::{Footing, Reach, Standing, policy_key};
use crate::k8s::Object;
use crate::lifecycle::{Binding, Ledger, Now, Record, RecordError, Remembered, Shown, Stored, Traits};
use crate::plan::{
    ADOPTED_CONDITION, Blocked, CREATED_CONDITION, FINALIZER, RECORD_ANNOTATION, Reason, marker_for, name_in_status,
};
use crate::policy::{Resource, Tenant};

/// The member of status that holds a copy of the record.
pub const STATUS_RECORD: &str = "syncRecord";
const READ_LAG: Duration = Duration::from_secs(5);
/// An operation may run for a while before its resource shows.
const OPERATION_LAG: Duration = Duration::from_secs(30);

pub fn traits(kind: &LoadedKind, object: &Object, call_timeout: Duration) -> Traits {
    let (definition, methods) = (&kind.definition, &kind.definition.methods);
    let read_lag = READ_LAG.max(Duration::from_secs(methods.create_grace_seconds.into()));
    let is_long_running = methods.create.iter().any(|create| definition.protocol.is_long_running(&create.name));
    Traits {
        assigns_ids: definition.identity.id == IdSource::Server,
        // What a policy holds was put there by someone, and so can be adopted.
        has_create: methods.create.is_some() || definition.policy().is_some(),
        has_marker: marker_for(kind, object).is_some(),
        has_list: methods.list.is_some(),
        has_unique_key: !definition.identity.unique_key.is_empty(),
        has_request_id: methods.create.iter().any(|create| create.field_for(&Input::RequestId).is_some()),
        has_delete: methods.delete.is_some(),
        delete_needs_force: methods.delete_needs_force,
        deletes_by_reset: methods.deletes_by_reset(),
        is_shared: methods.shared,
        updates_can_stray: definition.policy().is_some(),
        call_timeout,
        read_lag,
        start_lag: if is_long_running { read_lag.max(OPERATION_LAG) } else { read_lag },
    }
}

/// Fails if the object's record cannot be read, or names another resource than its status does.
pub fn open(
    kind: &LoadedKind,
    object: &Object,
    remembered: Option<&Remembered>,
    traits: &Traits,
    now: Now,
) -> Result<Ledger, Blocked> {
    let stored = stored(kind, object)?;
    let shown = stored.shown.name.clone();
    let ledger = Ledger::open(stored, remembered, traits, now);
    let Some(name) = ledger.binding.name().filter(|_| !matches!(ledger.binding, Binding::Misnamed { .. })) else {
        return Ok(ledger);
    };
    let recorded = kind.definition.identity.parse(name);
    let recorded = recorded.map_err(|error| Blocked::new(format!("the sync record: {error}")))?;
    match shown.filter(|shown| shown != recorded.as_str()) {
        None => Ok(ledger),
        Some(shown) => Err(Blocked::new(format!(
            "the sync record names {recorded} and status.externalRef names {shown}; remove the one that is wrong"
        ))),
    }
}

/// An object's binding, for those who only want to know what it holds. One whose record is of no use still holds what
/// its status names.
pub fn binding_of(kind: &LoadedKind, object: &Object) -> Binding {
    ledger_of(kind, object).map(|ledger| ledger.binding).unwrap_or_default()
}

fn ledger_of(kind: &LoadedKind, object: &Object) -> Option<Ledger> {
    let (traits, now) = (traits(kind, object, Duration::ZERO), Now::default());
    let by_status = |_| Ok::<_, Blocked>(Ledger::open(without_records(kind, object)?, None, &traits, now));
    open(kind, object, None, &traits, now).or_else(by_status).ok()
}

/// What an object of the IAM kinds shows to the others. None for any other, and once we are done with its deletion.
pub fn standing_of(kind: &LoadedKind, object: &Object, tenant: &Tenant) -> Option<Standing> {
    let is_released = object.is_deleting() && !object.has_finalizer(&kind.qualified(FINALIZER));
    let (rules, ledger) = (kind.definition.policy().filter(|_| !is_released)?, ledger_of(kind, object)?);
    let bound = ledger.binding.claims().find(|name| Resource::admitted(kind, name, tenant).is_some());
    Some(Standing {
        version: (object.uid().to_owned(), object.generation()),
        footing: Footing::of(object),
        created: object.text("metadata.creationTimestamp").unwrap_or_default().to_owned(),
        reach: Reach::of(rules.role, object.spec()),
        bound: bound.map(|name| policy_key(rules, name)),
        held: held(object, &ledger.contents.applied.grants),
        is_deleting: object.is_deleting(),
    })
}

/// The name in a referent's own record, for a CRD that has no room for it in status. Its kind need not be ours.
pub fn recorded_name(referrer: &LoadedKind, referent: &Object) -> Option<String> {
    let record = Record::decode(referent.annotation(&referrer.qualified(RECORD_ANNOTATION))?).ok()?;
    record.name.filter(|_| record.uid == referent.uid() && record.creating.is_none())
}

fn stored(kind: &LoadedKind, object: &Object) -> Result<Stored, Blocked> {
    let key = kind.qualified(RECORD_ANNOTATION);
    let annotation = object.annotation(&key).map(Record::decode).transpose();
    let annotation =
        annotation.map_err(|error| Blocked::at(format!("metadata.annotations.{key}"), error.to_string()))?;
    let in_status = match object.status()[STATUS_RECORD].as_str().map(Record::decode) {
        Some(Err(newer @ RecordError::Newer(_))) => {
            Err(Blocked::at(format!("status.{STATUS_RECORD}"), newer.to_string()))?
        }
        copy => copy.and_then(Result::ok),
    };
    Ok(Stored {
        annotation: annotation.map(Into::into),
        in_status: in_status.map(Into::into),
        ..without_records(kind, object)?
    })
}

fn without_records(kind: &LoadedKind, object: &Object) -> Result<Stored, Blocked> {
    let (definition, ready) = (&kind.definition, object.ready());
    // `kubectl replace` drops our finalizer along with the record. A legacy controller may have one of its own.
    let has_a_finalizer = object.has_finalizer(&kind.qualified(FINALIZER)) || definition.legacy_controller.is_some();
    let shown = Shown {
        name: name_in_status(&definition.identity, object)?.map(|name| name.to_string()),
        observed_generation: object.observed_generation(),
        was_ready: object.is_ready() || Reason::DeleteFailed.is_of(ready),
        by_another_controller: object.is_settled() && has_a_finalizer && object.status()["lastSyncTime"].is_null(),
        adopted: object.condition(ADOPTED_CONDITION).and_then(|adopted| adopted.status),
        is_creating: Reason::OutcomeUnknown.is_of(object.condition(CREATED_CONDITION))
            || (definition.identity.id == IdSource::Server && Reason::Updating.is_of(ready)),
    };
    let (uid, name) = (object.uid().to_owned(), object.name().to_owned());
    Ok(Stored { uid, object: name, generation: object.generation(), annotation: None, in_status: None, shown })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::lifecycle::{Bound, Origin};
    use crate::plan::tests::fixture::{Case, NAME};

    fn recorded(creating: &Value) -> Case {
        let record = json!({"version": 1, "uid": "u-1", "generation": 1, "name": NAME, "creating": creating});
        let mut case = Case::new(json!({}));
        case.annotate("sync-record", &record.to_string());
        case
    }

    #[test]
    fn a_referent_whose_status_has_no_room_for_its_name_gives_it_from_its_record() {
        let name = |case: Case| recorded_name(&case.kind, &case.object);
        assert_eq!(name(recorded(&Value::Null)).as_deref(), Some(NAME));
        assert_eq!(name(recorded(&json!({"generation": 1}))), None);
    }

    #[test]
    fn a_record_that_contradicts_status_blocks_and_the_object_holds_what_status_names() {
        let (mut case, other) = (recorded(&Value::Null), NAME.replace("one", "two"));
        case.object.0["status"] = json!({"externalRef": other});
        let traits = traits(&case.kind, &case.object, Duration::ZERO);
        let refusal = open(&case.kind, &case.object, None, &traits, Now::default()).unwrap_err();
        assert!(refusal.message.ends_with("remove the one that is wrong"), "{refusal}");
        assert_eq!(binding_of(&case.kind, &case.object), Binding::Bound(Bound::new(&other, Origin::Created)));
    }
}
