//! Holds the shipped lifecycle against every history within the bounds that docs/lifecycle.md states.

mod approving;
mod cloud;
mod events;
mod grants;
mod manager;
mod object;
mod setting;
mod world;

use std::fmt::Debug;
use std::hash::Hash;
use std::time::Duration;

use events::{DELETES_ONCE, NO_SILENT_ORPHAN, ONE_RESOURCE, ONLY_APPROVED, ONLY_OURS_DELETED};
use grants::{Grants, Neighbour};
use setting::{Company, Flaw, Setting};
use stateright::{Checker, HasDiscoveries, Model};

use super::kinds::{
    CLIENT_ID, CLIENT_ID_AND_MARKER, CLIENT_ID_AND_REQUEST_ID, POLICY, SERVER_ID, SERVER_ID_AND_KEY,
    SERVER_ID_AND_MARKER, SERVER_ID_AND_REQUEST_ID,
};
use crate::lifecycle::{Room, Traits};

/// A model that has no end would otherwise use up the machine's memory.
const MOST_STATES: usize = 5_000_000;
const OUR_CRD: Room = Room { for_record: true, for_name: true };

fn setting(kind: Traits) -> Setting {
    let faults = std::env::var("KRMGEN_MODEL_FAULTS").map_or(2, |count| count.parse().expect("a whole number"));
    Setting {
        kind,
        has_operations: false,
        has_tombstones: false,
        room: OUR_CRD,
        company: Company::Alone,
        approves: false,
        replaces: false,
        faults,
        flaw: None,
    }
}

/// Approvals multiply the states, so these have one fault fewer.
fn gated(kind: Traits, approves: bool, replaces: bool) -> Setting {
    Setting { approves, replaces, faults: setting(kind).faults - 1, ..setting(kind) }
}

/// Each property that fails, with the shortest history that shows it.
fn violations<M>(setting: M) -> Vec<(&'static str, String)>
where
    M: Model + Send + Sync + 'static,
    M::State: Clone + Debug + Hash + PartialEq + Send + Sync,
    M::Action: Clone + Debug + PartialEq,
{
    let checker = setting.checker().finish_when(HasDiscoveries::Any).target_state_count(MOST_STATES).spawn_bfs().join();
    assert!(checker.state_count() < MOST_STATES, "the check was cut short; does some counter rise without end?");
    println!("{}: {} states", std::thread::current().name().unwrap_or_default(), checker.unique_state_count());
    let trace = |path: stateright::Path<M::State, M::Action>| {
        let last = format!("and then {:?}", path.last_state());
        path.into_actions().iter().map(|event| format!("  {event:?}\n")).chain([last]).collect()
    };
    checker.discoveries().into_iter().map(|(property, path)| (property, trace(path))).collect()
}

/// One test for each setting.
macro_rules! holds {
    ($($name:ident: $setting:expr,)*) => {$(
        #[test]
        fn $name() {
            if let Some((property, trace)) = violations($setting).pop() {
                panic!("this does not hold: {property}\n{trace}");
            }
        }
    )*};
}

holds! {
    a_client_id: setting(CLIENT_ID),
    a_client_id_and_a_marker: setting(CLIENT_ID_AND_MARKER),
    a_client_id_a_request_id_and_operations: Setting { has_operations: true, ..setting(CLIENT_ID_AND_REQUEST_ID) },
    a_client_id_and_soft_delete: Setting { has_tombstones: true, ..setting(CLIENT_ID) },
    a_client_id_and_a_bare_crd: Setting { room: Room::default(), ..setting(CLIENT_ID) },
    a_client_id_and_a_stranger: Setting { company: Company::Stranger, ..setting(CLIENT_ID) },
    a_client_id_and_a_rival: Setting { company: Company::Rival, faults: setting(CLIENT_ID).faults - 1, ..setting(CLIENT_ID_AND_MARKER) },
    a_server_id: setting(SERVER_ID),
    a_server_id_and_a_marker: setting(SERVER_ID_AND_MARKER),
    a_server_id_and_a_unique_key: setting(SERVER_ID_AND_KEY),
    a_server_id_and_a_request_id: setting(SERVER_ID_AND_REQUEST_ID),
    a_server_id_a_marker_and_operations: Setting { has_operations: true, ..setting(SERVER_ID_AND_MARKER) },
    a_server_id_and_a_bare_crd: Setting { room: Room::default(), ..setting(SERVER_ID_AND_REQUEST_ID) },
    approval_with_a_client_id: gated(CLIENT_ID, true, false),
    approval_with_a_server_id: gated(SERVER_ID_AND_MARKER, true, false),
    replacement_with_a_client_id: Setting { faults: setting(CLIENT_ID).faults, ..gated(CLIENT_ID, false, true) },
    replacement_with_a_client_id_and_operations: Setting { has_operations: true, ..gated(CLIENT_ID_AND_REQUEST_ID, true, true) },
    replacement_with_a_server_id: gated(SERVER_ID_AND_MARKER, true, true),
    a_grant_and_an_outside_writer: Grants::beside(Neighbour::Outsider, setting(POLICY)),
    a_grant_and_its_twin: Grants::beside(Neighbour::Twin, setting(POLICY)),
    a_grant_and_one_that_it_is_edited_to: Grants::beside(Neighbour::Successor, setting(POLICY)),
    a_grant_and_a_whole_policy: Grants::beside(Neighbour::Whole, setting(POLICY)),
}

#[test]
fn each_fault_that_is_put_back_in_grants_gives_a_trace() {
    use grants::Flaw::{ForgetsOthers, SendsNoToken};
    let grants = |neighbour, kind, flaw| Grants { flaw, ..Grants::beside(neighbour, setting(kind)) };
    for (model, expected) in [
        (grants(Neighbour::Outsider, POLICY, Some(SendsNoToken)), grants::OUTSIDERS_STAYS),
        (grants(Neighbour::Twin, POLICY, Some(ForgetsOthers)), grants::READY_HAS_ITS_GRANT),
        (grants(Neighbour::Outsider, Traits { updates_can_stray: false, ..POLICY }, None), grants::SETTLES),
    ] {
        let (property, trace) = violations(model).pop().unwrap_or_else(|| panic!("{expected} cannot fail"));
        assert_eq!(property, expected, "{trace}");
        println!("this does not hold: {property}\n{trace}\n");
    }
}

#[test]
fn each_fault_that_is_put_back_gives_a_trace() {
    let impatient = Traits { call_timeout: Duration::ZERO, ..SERVER_ID_AND_MARKER };
    for (flaw, setting, expected) in [
        (Flaw::ShortGrace, setting(impatient), [ONE_RESOURCE, NO_SILENT_ORPHAN].as_slice()),
        (Flaw::TrustsOneNotFound, setting(CLIENT_ID), &[NO_SILENT_ORPHAN]),
        (Flaw::DropsRestoredRecord, setting(SERVER_ID), &[ONE_RESOURCE, NO_SILENT_ORPHAN]),
        (
            Flaw::DeletesUnderRival,
            Setting { company: Company::Rival, faults: 0, ..setting(CLIENT_ID) },
            &[ONLY_OURS_DELETED],
        ),
        (Flaw::DigestsOnlyTheSpec, Setting { faults: 0, ..gated(CLIENT_ID, true, false) }, &[ONLY_APPROVED]),
        (Flaw::ForgetsApprovals, Setting { faults: 0, ..gated(CLIENT_ID, true, false) }, &[ONLY_APPROVED]),
        (Flaw::OutrunsItsDelete, gated(CLIENT_ID, false, true), &[DELETES_ONCE]),
        (Flaw::ResendsWithoutSearch, setting(SERVER_ID_AND_MARKER), &[ONE_RESOURCE, NO_SILENT_ORPHAN]),
    ] {
        let mut found = violations(Setting { flaw: Some(flaw), faults: setting.faults.min(1), ..setting });
        found.retain(|(property, _)| expected.contains(property));
        let (property, trace) = found.pop().unwrap_or_else(|| panic!("{flaw:?} is not found"));
        println!("with {flaw:?}, this does not hold: {property}\n{trace}\n");
    }
}
