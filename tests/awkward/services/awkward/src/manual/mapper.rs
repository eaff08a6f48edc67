//! Mappers written by hand, for a scalar, a message and an output.

use krmgen_kind::Scope;
use krmgen_kind::map::{self, to_proto};

use super::{mappers, types};
use crate::pb::Manual;

pub fn first_to_proto(_: &Scope, value: &str, to: &mut Manual) {
    value.clone_into(&mut to.first);
}

pub fn first_from_proto(_: &Scope, from: &Manual) -> Option<String> {
    map::set(&from.first).cloned()
}

pub fn last_to_proto(_: &Scope, value: &str, to: &mut Manual) {
    value.clone_into(&mut to.last);
}

pub fn last_from_proto(_: &Scope, from: &Manual) -> Option<String> {
    map::set(&from.last).cloned()
}

pub fn limit_to_proto(scope: &Scope, value: &types::Limit, to: &mut Manual) {
    mappers::limit_to_proto(scope, value, to.limit.get_or_insert_default());
}

pub fn limit_from_proto(scope: &Scope, from: &Manual) -> Option<types::Limit> {
    Some(mappers::limit_from_proto(scope, from.limit.as_ref()?))
}

pub fn load_status_to_proto(scope: &Scope, value: &i64, to: &mut Manual) {
    to.load = to_proto::int32(scope, value);
}

pub fn load_status_from_proto(_: &Scope, from: &Manual) -> Option<i64> {
    Some(from.load.into())
}
