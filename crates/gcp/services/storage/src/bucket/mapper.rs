//! `status.url` is the bucket's name as other tools take it.

use krmgen_kind::Scope;

use crate::pb::Bucket;

pub fn name_status_to_proto(_: &Scope<'_>, url: &str, to: &mut Bucket) {
    to.name = url.strip_prefix("gs://").map(str::to_owned);
}

pub fn name_status_from_proto(_: &Scope<'_>, from: &Bucket) -> Option<String> {
    from.name.as_ref().map(|name| format!("gs://{name}"))
}
