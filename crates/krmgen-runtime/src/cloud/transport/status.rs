//! Failures, as [`CallError`]s that a person can read.

use std::error::Error;
use std::time::Duration;

use http::Uri;
use krmgen_kind::call::{CallError, Code, Violation};
use prost::Message;
use prost_types::Any;
use tonic_types::pb::{self, BadRequest, RetryInfo};

/// The error for the parts of a `google.rpc.Status`, from a call or from an operation.
pub fn call_error(code: i32, message: String, details: &[Any]) -> CallError {
    let mut error = CallError::new(code.into(), message);
    error.violations = details_of::<BadRequest>(details, "google.rpc.BadRequest")
        .flat_map(|request| request.field_violations)
        .map(|violation| Violation { field: violation.field, description: violation.description })
        .collect();
    error.retry_after = details_of::<RetryInfo>(details, "google.rpc.RetryInfo")
        .find_map(|retry| Duration::try_from(retry.retry_delay?).ok());
    error
}

fn details_of<Detail: Message + Default>(details: &[Any], name: &str) -> impl Iterator<Item = Detail> {
    let named = details.iter().filter(move |detail| detail.type_url.rsplit('/').next() == Some(name));
    named.filter_map(|detail| Detail::decode(detail.value.as_slice()).ok())
}

pub(super) fn from_status(url: &Uri, status: &tonic::Status) -> CallError {
    // Only a status made on this side has a source. A deadline is for the caller to describe.
    match status.source() {
        Some(cause) if status.message() != tonic::TimeoutExpired(()).to_string() => {
            let mut chain = std::iter::successors(Some(cause), |cause| (*cause).source());
            let mut error = unreachable(url, cause);
            error.unsent = chain.any(<dyn Error>::is::<tonic::ConnectError>);
            error
        }
        _ => {
            let details = pb::Status::decode(status.details()).unwrap_or_default().details;
            call_error(status.code().into(), status.message().to_owned(), &details)
        }
    }
}

/// Marks the error of a step that comes before the request is sent.
pub(super) fn unsent(mut error: CallError) -> CallError {
    error.unsent = true;
    error
}

pub(super) fn unreachable(url: &Uri, error: &dyn Error) -> CallError {
    let causes = causes(error);
    let remedy = if causes.contains("UnknownIssuer") { "; name its certificate authority with --ca-file" } else { "" };
    let causes = causes.trim_start_matches("transport error: ");
    CallError::new(Code::Unavailable, format!("the connection to {url} failed: {causes}{remedy}"))
}

/// The error and its sources in one line. Libraries often repeat a source in their own message.
pub(super) fn causes(error: &dyn Error) -> String {
    let mut line = error.to_string();
    for cause in std::iter::successors(error.source(), |cause| (*cause).source()).map(ToString::to_string) {
        if !line.contains(&cause) {
            line.extend([": ", &cause]);
        }
    }
    line
}

#[cfg(test)]
mod tests {
    use tonic_types::{ErrorDetails, StatusExt};

    use super::*;

    #[test]
    fn violations_and_the_retry_delay_are_kept() {
        let mut details = ErrorDetails::with_bad_request_violation("book.isbn", "too short");
        details.set_retry_info(Some(Duration::from_secs(7))).add_help_link("manual", "https://example.com");
        let status = tonic::Status::with_error_details(tonic::Code::InvalidArgument, "no", details);
        let error = from_status(&Uri::from_static("https://example.com"), &status);
        assert_eq!(error.to_string(), "INVALID_ARGUMENT: no");
        assert_eq!(error.violations, [Violation { field: "book.isbn".into(), description: "too short".into() }]);
        assert_eq!(error.retry_after, Some(Duration::from_secs(7)));
    }

    #[test]
    fn a_detail_that_does_not_decode_is_dropped() {
        let broken = Any { type_url: "type.googleapis.com/google.rpc.RetryInfo".into(), value: vec![0xff] };
        assert_eq!(call_error(99, "odd".into(), &[broken]), CallError::new(Code::Unknown, "odd"));
    }
}
