//! The imports that need no download: krmgen's own declarations, from `protos/`.

use protox::file::{File, FileResolver};

use super::unread_options;

macro_rules! declared {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../../../protos/", $name)))),*]
    };
}

/// Our own declarations of Google's annotations, operations and common types, by import name.
pub const BUILT_IN: &[(&str, &str)] = declared!(
    "google/api/annotations.proto",
    "google/api/client.proto",
    "google/api/field_behavior.proto",
    "google/api/field_info.proto",
    "google/api/http.proto",
    "google/api/httpbody.proto",
    "google/api/launch_stage.proto",
    "google/api/resource.proto",
    "google/api/routing.proto",
    "google/api/visibility.proto",
    "google/longrunning/operations.proto",
    "google/rpc/code.proto",
    "google/rpc/error_details.proto",
    "google/rpc/status.proto",
    "google/type/calendar_period.proto",
    "google/type/color.proto",
    "google/type/date.proto",
    "google/type/datetime.proto",
    "google/type/dayofweek.proto",
    "google/type/decimal.proto",
    "google/type/expr.proto",
    "google/type/fraction.proto",
    "google/type/interval.proto",
    "google/type/latlng.proto",
    "google/type/localized_text.proto",
    "google/type/money.proto",
    "google/type/month.proto",
    "google/type/phone_number.proto",
    "google/type/postal_address.proto",
    "google/type/quaternion.proto",
    "google/type/timeofday.proto"
);

/// The same for the annotations that are not Google's.
const OTHERS: &[(&str, &str)] =
    declared!("buf/validate/validate.proto", "krmgen/rest.proto", "validate/validate.proto");

/// Whether a package is one of gRPC or of annotations, and so no part of an API that has a copy of it.
pub fn is_support(package: &str) -> bool {
    let within = |outer: &str| package.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    package == "validate" || ["grpc", "buf.validate"].into_iter().chain(unread_options::packages()).any(within)
}

pub struct BuiltIn;

impl FileResolver for BuiltIn {
    fn open_file(&self, name: &str) -> Result<File, protox::Error> {
        match BUILT_IN.iter().chain(OTHERS).find(|(known, _)| *known == name) {
            Some((_, source)) => File::from_source(name, source),
            None if unread_options::is_declared_in(name) => File::from_source(name, ""),
            None => Err(protox::Error::file_not_found(name)),
        }
    }
}
