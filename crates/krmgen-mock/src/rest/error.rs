//! Errors as JSON, in the form that AIP-193 gives them.

use http::StatusCode;
use serde_json::{Value, json};
use tonic::Code;
use tonic_types::{ErrorDetail, RpcStatusExt};

pub fn http_status(code: Code) -> StatusCode {
    match code {
        Code::Ok => StatusCode::OK,
        Code::InvalidArgument | Code::FailedPrecondition | Code::OutOfRange => StatusCode::BAD_REQUEST,
        Code::Unauthenticated => StatusCode::UNAUTHORIZED,
        Code::PermissionDenied => StatusCode::FORBIDDEN,
        Code::NotFound => StatusCode::NOT_FOUND,
        Code::AlreadyExists | Code::Aborted => StatusCode::CONFLICT,
        Code::ResourceExhausted => StatusCode::TOO_MANY_REQUESTS,
        Code::Cancelled => StatusCode::from_u16(499).unwrap_or(StatusCode::BAD_REQUEST),
        Code::Unknown | Code::Internal | Code::DataLoss => StatusCode::INTERNAL_SERVER_ERROR,
        Code::Unimplemented => StatusCode::NOT_IMPLEMENTED,
        Code::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        Code::DeadlineExceeded => StatusCode::GATEWAY_TIMEOUT,
    }
}

/// The body of a reply that failed. Its `code` is the HTTP status.
pub fn body(status: &tonic::Status) -> Value {
    let mut error = status_json(&crate::response::rpc_status(status));
    error["code"] = http_status(status.code()).as_u16().into();
    error["status"] = crate::Code::from(i32::from(status.code())).as_str().into();
    json!({ "error": error })
}

/// A `google.rpc.Status` as proto JSON. It is written out here, since no API's descriptors hold its details.
pub fn status_json(status: &tonic_types::Status) -> Value {
    let mut json = json!({"code": status.code, "message": status.message});
    let details: Vec<_> = status.get_error_details_vec().iter().filter_map(detail).collect();
    if !details.is_empty() {
        json["details"] = details.into();
    }
    json
}

fn detail(detail: &ErrorDetail) -> Option<Value> {
    let (name, mut json) = match detail {
        ErrorDetail::RetryInfo(info) => {
            let delay = prost_types::Duration::try_from(info.retry_delay?).ok()?;
            ("RetryInfo", json!({"retryDelay": delay.to_string()}))
        }
        ErrorDetail::ErrorInfo(info) => {
            ("ErrorInfo", json!({"reason": info.reason, "domain": info.domain, "metadata": info.metadata}))
        }
        ErrorDetail::BadRequest(request) => {
            let each = request.field_violations.iter().map(|v| json!({"field": v.field, "description": v.description}));
            ("BadRequest", json!({"fieldViolations": each.collect::<Value>()}))
        }
        ErrorDetail::PreconditionFailure(failure) => {
            let each = failure.violations.iter();
            let each = each.map(|v| json!({"type": v.r#type, "subject": v.subject, "description": v.description}));
            ("PreconditionFailure", json!({"violations": each.collect::<Value>()}))
        }
        ErrorDetail::QuotaFailure(failure) => {
            let each = failure.violations.iter().map(|v| json!({"subject": v.subject, "description": v.description}));
            ("QuotaFailure", json!({"violations": each.collect::<Value>()}))
        }
        ErrorDetail::Help(help) => {
            let each = help.links.iter().map(|link| json!({"description": link.description, "url": link.url}));
            ("Help", json!({"links": each.collect::<Value>()}))
        }
        _ => return None,
    };
    json["@type"] = format!("type.googleapis.com/google.rpc.{name}").into();
    Some(json)
}
