//! `spec.changeStreamRetention` is a duration, and `0` means that there is no change stream.

use krmgen_kind::Scope;
use krmgen_kind::map::{from_proto, to_proto};

use crate::pb::{ChangeStreamConfig, Table};

pub fn change_stream_config_to_proto(scope: &Scope<'_>, value: &str, to: &mut Table) {
    if value != "0" {
        let retention_period = Some(to_proto::duration(scope, &value.to_owned()));
        to.change_stream_config = Some(ChangeStreamConfig { retention_period });
    }
}

pub fn change_stream_config_from_proto(scope: &Scope<'_>, from: &Table) -> Option<String> {
    from_proto::duration(scope, from.change_stream_config.as_ref()?.retention_period.as_ref()?)
}
