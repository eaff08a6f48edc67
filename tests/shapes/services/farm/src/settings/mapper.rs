//! The service counts minutes after midnight, and people write `05:30`.

use krmgen_kind::Scope;

use crate::pb::Settings;

pub fn milking_time_to_proto(scope: &Scope<'_>, value: &str, to: &mut Settings) {
    to.milking_time = scope.require(minutes(value), "must be a time such as 05:30");
}

pub fn milking_time_from_proto(_: &Scope<'_>, from: &Settings) -> Option<String> {
    (from.milking_time != 0).then(|| format!("{:02}:{:02}", from.milking_time / 60, from.milking_time % 60))
}

fn minutes(time: &str) -> Option<u32> {
    let (hours, minutes) = time.split_once(':')?;
    let minutes = minutes.parse().ok().filter(|minutes| *minutes < 60)?;
    hours.parse::<u32>().ok()?.checked_mul(60)?.checked_add(minutes)
}
