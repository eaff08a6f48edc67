//! The ways in which services name what they create.

use std::time::Duration;

use k8s_openapi::jiff::Timestamp;

use crate::lifecycle::{Now, Traits};

/// The unit of time. A call may go on for two, and reads lag by one.
pub const TICK: Duration = Duration::from_secs(30);
pub const NOW: Now = Now { steady: Duration::from_mins(10), wall: Timestamp::constant(1_800_000_000, 0) };

pub const CLIENT_ID: Traits = Traits {
    assigns_ids: false,
    has_create: true,
    has_marker: false,
    has_list: true,
    has_unique_key: false,
    has_request_id: false,
    has_delete: true,
    delete_needs_force: false,
    deletes_by_reset: false,
    is_shared: false,
    updates_can_stray: false,
    call_timeout: TICK.saturating_mul(2),
    read_lag: TICK,
    start_lag: TICK,
};
pub const CLIENT_ID_AND_MARKER: Traits = Traits { has_marker: true, ..CLIENT_ID };
pub const CLIENT_ID_AND_REQUEST_ID: Traits = Traits { has_request_id: true, ..CLIENT_ID };
/// Its reads do not lag, and a call goes on for one tick.
pub const POLICY: Traits =
    Traits { updates_can_stray: true, call_timeout: TICK, start_lag: Duration::ZERO, ..CLIENT_ID };
pub const SERVER_ID: Traits = Traits { assigns_ids: true, ..CLIENT_ID };
pub const SERVER_ID_AND_MARKER: Traits = Traits { has_marker: true, ..SERVER_ID };
pub const SERVER_ID_AND_KEY: Traits = Traits { has_unique_key: true, ..SERVER_ID };
pub const SERVER_ID_AND_REQUEST_ID: Traits = Traits { has_request_id: true, ..SERVER_ID };
