//! What an HTTP error means, in gRPC's codes.

use std::time::Duration;

use http::header::{CONTENT_TYPE, RETRY_AFTER};
use http::{HeaderMap, StatusCode};
use krmgen_kind::call::{CallError, Code};
use serde_json::Value as Json;

use crate::cloud::transport::details::add_detail;

/// The reasons with which older APIs answer 403 or 400 to a caller who is only too quick.
const THROTTLED: [&str; 6] = [
    "rateLimitExceeded",
    "userRateLimitExceeded",
    "dailyLimitExceeded",
    "quotaExceeded",
    "RATE_LIMIT_EXCEEDED",
    "QUOTA_EXCEEDED",
];
const EXISTS: [&str; 4] = ["alreadyExists", "duplicate", "instanceAlreadyExists", "RESOURCE_ALREADY_EXISTS"];
/// The reasons for a write that comes too soon.
const BUSY: [&str; 4] = ["operationInProgress", "resourceNotReady", "resourceInUse", "resourceInUseByAnotherResource"];

/// An operation or an `ErrorInfo` spells `resourceNotReady` as `RESOURCE_NOT_READY`.
pub fn is_busy_reason(reason: &str) -> bool {
    let joined = reason.replace('_', "");
    BUSY.iter().any(|busy| busy.eq_ignore_ascii_case(&joined))
}

/// The error for a response that is no success.
pub fn from_response(status: StatusCode, headers: &HeaderMap, body: &[u8]) -> CallError {
    let json: Json = serde_json::from_slice(body).unwrap_or_default();
    let stated = if json["error"].is_object() { &json["error"] } else { &json };
    let message = [&stated["message"], &stated["error"]].into_iter().find_map(Json::as_str);
    let mut error = match message {
        _ if status.is_redirection() => CallError::new(
            Code::Unknown,
            format!("the answer is a redirect (HTTP {status}), and none is followed; check the service's endpoint"),
        ),
        None if !json["error"].is_object() && !stated["code"].is_number() => foreign(status, headers),
        _ => of_the_service(status, stated, message.map_or_else(|| format!("HTTP {status}"), str::to_owned)),
    };
    let hint = headers.get(RETRY_AFTER).and_then(|seconds| seconds.to_str().ok()?.parse().ok());
    error.retry_after = error.retry_after.or(hint.map(Duration::from_secs));
    error
}

/// Reads Google's form of an error, old or new, and that of gRPC gateways.
fn of_the_service(status: StatusCode, stated: &Json, message: String) -> CallError {
    let named = serde_json::from_value::<Code>(stated["status"].clone()).ok();
    let numbered = Code::ALL.iter().copied().find(|code| stated["code"] == *code as i32);
    let mut error = CallError::new(Code::Unknown, message);
    stated["details"].as_array().into_iter().flatten().for_each(|detail| add_detail(&mut error, detail));
    let items = stated["errors"].as_array().map_or(&[][..], Vec::as_slice);
    let older_reason = items.iter().find_map(|item| item["reason"].as_str());
    let others = items.iter().filter_map(|item| item["message"].as_str()).filter(|text| *text != error.message);
    error.details.extend(others.map(str::to_owned).collect::<Vec<_>>());

    let reasons = [older_reason, error.reason.as_deref()];
    error.code = match named.or(numbered).filter(|code| *code != Code::Ok) {
        Some(code) if status != StatusCode::PRECONDITION_FAILED && !is_among(&reasons, &THROTTLED) => code,
        _ => code_for(status.as_u16(), &reasons),
    };
    if let Some(reason) = older_reason.filter(|reason| error.reason.is_none() || is_busy_reason(reason)) {
        error.reason = Some(reason.to_owned());
    }
    error
}

/// An answer that the service did not write, such as a proxy's page. Its body may be anything, and is not shown.
fn foreign(status: StatusCode, headers: &HeaderMap) -> CallError {
    let code = match status.as_u16() {
        // This says nothing of the resource. Taken for absence, it would end a deletion or begin a second create.
        404 | 410 => Code::Unimplemented,
        400 => Code::Internal,
        504 => Code::Unavailable,
        other => code_for(other, &[]),
    };
    let message = format!(
        "the answer is HTTP {status} with {} in place of the API's own error; check the endpoint and any proxy",
        content_type(headers)
    );
    let mut error = CallError::new(code, message);
    error.unanswered = status.is_server_error();
    error
}

pub fn content_type(headers: &HeaderMap) -> &str {
    let stated = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()?.split(';').next());
    stated.unwrap_or("no content type")
}

fn is_among(reasons: &[Option<&str>], words: &[&str]) -> bool {
    reasons.iter().flatten().any(|reason| words.contains(reason))
}

/// The code for an HTTP status, in a response or in an operation.
pub fn code_for(status: u16, reasons: &[Option<&str>]) -> Code {
    match status {
        _ if is_among(reasons, &THROTTLED) => Code::ResourceExhausted,
        409 if is_among(reasons, &EXISTS) => Code::AlreadyExists,
        400 | 413 | 414 | 422 => Code::InvalidArgument,
        401 => Code::Unauthenticated,
        403 => Code::PermissionDenied,
        404 | 410 => Code::NotFound,
        405 | 501 => Code::Unimplemented,
        // A stale token is a reason to read again, and no fault of the spec.
        409 | 412 => Code::Aborted,
        429 => Code::ResourceExhausted,
        499 => Code::Cancelled,
        500 => Code::Internal,
        408 | 502 | 503 => Code::Unavailable,
        504 => Code::DeadlineExceeded,
        _ => Code::Unknown,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn error(status: u16, body: &str) -> CallError {
        let headers = [(CONTENT_TYPE, "text/html; charset=utf-8"), (RETRY_AFTER, "3")];
        let headers = headers.into_iter().map(|(name, value)| (name, value.parse().unwrap())).collect();
        from_response(StatusCode::from_u16(status).unwrap(), &headers, body.as_bytes())
    }

    #[test]
    fn the_status_and_the_reason_give_the_code() {
        for (status, named, reason, code) in [
            (409, None, "alreadyExists", Code::AlreadyExists),
            (409, None, "operationInProgress", Code::Aborted),
            (409, Some("ALREADY_EXISTS"), "conflict", Code::AlreadyExists),
            (412, Some("FAILED_PRECONDITION"), "conditionNotMet", Code::Aborted),
            (400, Some("FAILED_PRECONDITION"), "failedPrecondition", Code::FailedPrecondition),
            (403, Some("PERMISSION_DENIED"), "rateLimitExceeded", Code::ResourceExhausted),
            (403, None, "forbidden", Code::PermissionDenied),
            (404, Some("Not Found"), "notFound", Code::NotFound),
        ] {
            let stated = json!({"code": status, "message": "no", "status": named, "errors": [{"reason": reason}]});
            let error = error(status, &json!({"error": stated}).to_string());
            assert_eq!((error.code, error.message.as_str(), error.reason.as_deref()), (code, "no", Some(reason)));
        }
    }

    #[test]
    fn a_reason_to_wait_is_kept_beside_a_newer_one() {
        let details = [json!({"@type": "x/google.rpc.ErrorInfo", "reason": "SHELF_LOCKED"})];
        for (older, kept) in [("resourceNotReady", "resourceNotReady"), ("invalid", "SHELF_LOCKED")] {
            let stated = json!({"code": 400, "message": "no", "errors": [{"reason": older}], "details": details});
            assert_eq!(error(400, &json!({"error": stated}).to_string()).reason.as_deref(), Some(kept));
        }
    }

    #[test]
    fn a_gateway_states_the_code_by_its_number() {
        let details = [json!({"@type": "x/google.rpc.RetryInfo", "retryDelay": "1.5s"})];
        let error = error(400, &json!({"code": 9, "message": "busy", "details": details}).to_string());
        assert_eq!((error.code, error.retry_after), (Code::FailedPrecondition, Some(Duration::from_millis(1500))));
    }

    #[test]
    fn a_page_that_the_service_did_not_write_never_means_absent() {
        let page = error(404, "<html>hunter2</html>");
        assert_eq!(page.code, Code::Unimplemented);
        assert!(page.message.starts_with("the answer is HTTP 404 Not Found with text/html in place of"), "{page}");
        assert_eq!(error(404, "{}").code, Code::Unimplemented);
        let busy = error(502, "<html></html>");
        assert_eq!((busy.code, busy.retry_after), (Code::Unavailable, Some(Duration::from_secs(3))));
    }
}
