//! The details of a `google.rpc.Status`. They are read as JSON, however they came.

use std::sync::LazyLock;
use std::time::Duration;

use krmgen_kind::call::{CallError, Violation};
use prost_reflect::DescriptorPool;
use prost_types::Any;
use serde_json::Value as Json;

use super::rest::json;

/// An API's own protos seldom import these.
static DETAIL_TYPES: LazyLock<DescriptorPool> =
    LazyLock::new(|| krmgen_definition::descriptor_pool(tonic_types::pb::FILE_DESCRIPTOR_SET).unwrap_or_default());

/// The error for the parts of a `google.rpc.Status`, from a call or from an operation.
pub(crate) fn call_error(code: i32, message: String, details: &[Any]) -> CallError {
    let mut error = CallError::new(code.into(), message);
    for detail in details {
        add_detail(&mut error, &json::encode_any(&DETAIL_TYPES, detail));
    }
    error
}

/// Keeps what a person or a hook can act on. A `DebugInfo` is neither.
pub(super) fn add_detail(error: &mut CallError, detail: &Json) {
    let text = |value: &Json| value.as_str().unwrap_or_default().to_owned();
    let items = |name: &str| detail[name].as_array().into_iter().flatten();
    let sentence = |item: &Json, names: [&str; 2]| {
        let parts = names.iter().filter_map(|name| item[name].as_str().filter(|text| !text.is_empty()));
        parts.collect::<Vec<_>>().join(": ")
    };
    match detail["@type"].as_str().and_then(|url| url.rsplit('/').next()).unwrap_or_default() {
        "google.rpc.BadRequest" => error.violations.extend(
            items("fieldViolations")
                .map(|item| Violation { field: text(&item["field"]), description: text(&item["description"]) }),
        ),
        "google.rpc.RetryInfo" => {
            let delay = text(&detail["retryDelay"]).parse::<prost_types::Duration>().ok();
            error.retry_after = delay.and_then(|delay| Duration::try_from(delay).ok());
        }
        "google.rpc.ErrorInfo" => {
            error.reason = detail["reason"].as_str().map(str::to_owned);
            let facts = detail["metadata"].as_object().into_iter().flatten();
            let mut facts: Vec<_> = facts.map(|(name, value)| format!("{name}={}", text(value))).collect();
            facts.sort();
            let facts = if facts.is_empty() { String::new() } else { format!(" ({})", facts.join(", ")) };
            error.details.extend(error.reason.iter().map(|reason| format!("reason {reason}{facts}")));
        }
        "google.rpc.PreconditionFailure" | "google.rpc.QuotaFailure" => {
            error.details.extend(items("violations").map(|item| sentence(item, ["subject", "description"])));
        }
        "google.rpc.Help" => error.details.extend(items("links").map(|item| sentence(item, ["description", "url"]))),
        _ => {}
    }
    error.details.retain(|detail| !detail.is_empty());
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use krmgen_kind::call::Code;
    use prost::Message;
    use tonic_types::{ErrorDetails, StatusExt, pb};

    use super::*;

    #[test]
    fn each_detail_is_kept() {
        let mut details = ErrorDetails::with_bad_request_violation("book.isbn", "too short");
        details
            .set_retry_info(Some(Duration::from_secs(7)))
            .set_error_info("SHELF_FULL", "example.com", HashMap::from([("shelf".into(), "sf".into())]))
            .add_quota_failure_violation("shelves/sf", "100 books at most")
            .add_precondition_failure_violation("TOS", "", "accept the terms")
            .add_help_link("manual", "https://example.com");
        let status = tonic::Status::with_error_details(tonic::Code::InvalidArgument, "no", details);
        let mut error = call_error(3, "no".into(), &pb::Status::decode(status.details()).unwrap().details);
        assert_eq!(error.to_string(), "INVALID_ARGUMENT: no");
        assert_eq!(error.violations, [Violation { field: "book.isbn".into(), description: "too short".into() }]);
        assert_eq!((error.retry_after, error.reason.as_deref()), (Some(Duration::from_secs(7)), Some("SHELF_FULL")));
        error.details.sort();
        let sentences = [
            "accept the terms",
            "manual: https://example.com",
            "reason SHELF_FULL (shelf=sf)",
            "shelves/sf: 100 books at most",
        ];
        assert_eq!(error.details, sentences);
    }

    #[test]
    fn a_detail_that_does_not_decode_is_dropped() {
        let broken = Any { type_url: "type.googleapis.com/google.rpc.RetryInfo".into(), value: vec![0xff] };
        assert_eq!(call_error(99, "odd".into(), &[broken]), CallError::new(Code::Unknown, "odd"));
    }
}
