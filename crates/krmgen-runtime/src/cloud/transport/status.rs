//! Failures on this side of a call, as [`CallError`]s that a person can read.

use std::error::Error;
use std::fmt;

use http::Uri;
use krmgen_kind::call::{CallError, Code};

use super::connection::MAX_REPLY_BYTES;

const TLS_REMEDIES: [(&str, &str); 4] = [
    ("UnknownIssuer", "; name its certificate authority with --ca-file"),
    ("alert: CertificateRequired", "; it wants a client certificate: pass --client-cert and --client-key"),
    ("alert: UnknownCA", "; it does not trust the issuer of --client-cert"),
    ("alert: CertificateExpired", "; renew the certificate in --client-cert"),
];

/// Marks the error of a step that comes before the request is sent.
pub(super) fn unsent(mut error: CallError) -> CallError {
    error.unsent = true;
    error
}

pub(super) fn unreachable(url: &Uri, error: &dyn Error) -> CallError {
    let causes = causes(error);
    let remedy = TLS_REMEDIES.iter().find(|(sign, _)| causes.contains(sign)).map_or("", |(_, remedy)| remedy);
    let causes = causes.trim_start_matches("transport error: ").trim_start_matches("error sending request: ");
    let mut error = CallError::new(Code::Unavailable, format!("the connection to {url} failed: {causes}{remedy}"));
    error.unanswered = true;
    error
}

/// The call may have had its effect, so this is no refusal.
pub(super) fn unreadable(url: &Uri, cause: impl fmt::Display) -> CallError {
    CallError::new(Code::Internal, format!("the reply of {url} cannot be read: {cause}"))
}

pub(super) fn too_large(url: &Uri) -> CallError {
    unreadable(url, format!("it is larger than the limit of {} MiB", MAX_REPLY_BYTES >> 20))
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
