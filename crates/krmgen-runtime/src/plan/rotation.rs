//! A time that the service moves on by a period, and refuses once it is past.

use std::time::{Duration, SystemTime};

use prost_reflect::{DynamicMessage, FieldDescriptor, ReflectMessage, Value};
use prost_types::Timestamp;

use super::place::Place;
use super::want::{self, Want, Wants};
use super::{Cause, Difference, History};
use crate::message::{self, join};

fn time(value: &Value) -> Option<SystemTime> {
    value.as_message()?.transcode_to::<Timestamp>().ok()?.try_into().ok()
}

/// Whether the wanted time has come, and the service has set the next one, or none since there is no period.
pub fn has_moved_on(want: &Want, actual: Option<&Value>, place: &Place<'_>, history: &History<'_>) -> bool {
    let (Want::Leaf(wanted), Some(_)) = (want, &place.rules.advances_by) else { return false };
    let Some(wanted) = time(wanted).filter(|wanted| *wanted <= history.now) else { return false };
    actual.and_then(time).map_or(!history.is_added(place.anchor()), |actual| actual > wanted)
}

/// Sets each such time in `message` that has a period and no value to one period from `now`.
pub fn schedule(message: &mut DynamicMessage, holder: &Place<'_>, now: SystemTime) {
    for field in message.descriptor().fields() {
        let next = holder.field(&field).rules.advances_by.as_ref().and_then(|period| {
            let period: prost_types::Duration = message::get(message, period)?.1.as_message()?.transcode_to().ok()?;
            now.checked_add(Duration::try_from(period).ok()?)
        });
        if let Some(next) = next.filter(|_| !message.has_field(&field)) {
            message::set_json(message, field.name(), Timestamp { nanos: 0, ..next.into() }.to_string().into());
        }
    }
}

/// If `difference` is in a period, puts the time that goes with it in `body`, and returns that time's path.
pub fn reschedule(
    difference: &Difference,
    wants: &Wants,
    body: &mut DynamicMessage,
    root: &Place<'_>,
    now: SystemTime,
) -> Option<String> {
    let (holder, period) = match difference.field.rsplit_once('.') {
        Some((holder, period)) => (root.at(holder)?, period),
        None => (root.clone(), difference.field.as_str()),
    };
    let is_its_time = |field: &FieldDescriptor| holder.field(field).rules.advances_by.as_deref() == Some(period);
    let path = join(&holder.path, holder.kind.as_message()?.fields().find(is_its_time)?.name());
    // A period that is only sent again, since no read shows it, must not put off the time.
    if difference.cause != Cause::Unproven && want::at(wants, &path).is_none() {
        message::clear(body, &path);
    }
    if message::get(body, &difference.field).is_some() {
        schedule(message::holder(body, &path)?.0, &holder, now);
    }
    Some(path)
}
