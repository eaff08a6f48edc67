//! Reads an operation of any type, by the kind's rules. Only its end, its error and its target are trusted.

use krmgen_definition::{OperationError, OperationRules};
use krmgen_kind::call::{CallError, Code};
use prost_reflect::{DynamicMessage, Value};
use tonic_types::pb::Status;

use super::Failure;
use super::transport::call_error;
use super::transport::rest::code_for;
use crate::message;

/// How far a write has come.
#[derive(Clone)]
pub enum Progress {
    /// It succeeded. With the resource, if the reply names it.
    Done(Option<Made>),
    /// The operation of this name is under way.
    Pending(String),
    /// Its operation ended in an error.
    Failed(Failure),
    /// The service no longer knows its operation, so the outcome is unknown.
    Expired,
}

/// What a reply says of the resource. It has no `Debug`, since that may be secret.
#[derive(Clone)]
pub struct Made {
    /// Its name or id.
    pub name: String,
    /// In base64, the value that only the reply to a create holds.
    pub issued: Option<String>,
}

/// How the operation ended. None while it runs, and in a state that is newer than the protos.
pub fn outcome(rules: &OperationRules, operation: &DynamicMessage) -> Option<Result<(), CallError>> {
    let (field, value) = message::get(operation, &rules.state)?;
    let state = message::to_json(&value, &field.kind());
    let is_among = |states: &[String]| states.iter().any(|name| state == *name);
    let error = error(&rules.error, operation);
    if is_among(&rules.failed) {
        let unexplained = || CallError::new(Code::Unknown, format!("the operation ended as {state}"));
        return Some(Err(error.unwrap_or_else(unexplained)));
    }
    (state == true || value.as_message().is_some() || is_among(&rules.done)).then(|| error.map_or(Ok(()), Err))
}

fn error(fields: &OperationError, operation: &DynamicMessage) -> Option<CallError> {
    let at = |path: &Option<String>| Some(message::get(operation, path.as_ref()?)?.1);
    let status = at(&fields.status).and_then(|status| status.as_message()?.transcode_to::<Status>().ok());
    if let Some(status) = status.filter(|status| status.code != 0) {
        return Some(call_error(status.code, status.message, &status.details));
    }
    let http_code = fields.http_code.as_ref().and_then(|path| message::text(operation, path)?.parse::<u16>().ok());
    let http_code = http_code.filter(|code| *code >= 400);
    let items = match at(&fields.details) {
        Some(Value::List(items)) => items,
        one => one.into_iter().collect(),
    };
    let part = |item: &Value, name| message::text(item.as_message()?, name);
    let reason = items.iter().find_map(|item| part(item, "code"));
    let sentence = |item: &Value| item.as_str().map(str::to_owned).or_else(|| part(item, "message"));
    let mut sentences = items.iter().filter_map(sentence).filter(|sentence| !sentence.is_empty());
    let first = sentences.next().or_else(|| reason.clone()).or_else(|| Some(format!("HTTP {}", http_code?)))?;
    let mut error = CallError::new(code_for(http_code.unwrap_or_default(), &[reason.as_deref()]), first);
    error.details = sentences.collect();
    error.reason = reason;
    Some(error)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value as Json, json};

    use super::*;
    use crate::cloud::transport::rest::json::decode;
    use crate::cloud::transport::testing::compile;

    fn ending(state: &str, operation: Json) -> Option<Result<(), CallError>> {
        let pool = compile(
            "enum Phase { PHASE_UNSPECIFIED = 0; RUNNING = 1; DONE = 2; ABORTED = 3; }
            message Fault { string code = 1; string message = 2; }
            message Job {
                bool done = 1; Phase phase = 2; google.rpc.Status error = 3; repeated Fault faults = 4; int32 http = 5;
            }",
        );
        let [status, http_code, details] = ["error", "http", "faults"].map(|path| Some(path.to_owned()));
        let rules = OperationRules {
            state: state.into(),
            done: vec!["DONE".into()],
            failed: vec!["ABORTED".into()],
            error: OperationError { status, http_code, details },
            ..OperationRules::default()
        };
        outcome(&rules, &decode(&pool.get_message_by_name("Job").unwrap(), operation).unwrap())
    }

    #[test]
    fn only_a_known_end_is_an_end() {
        for running in [json!({}), json!({"phase": "RUNNING", "http": 500}), json!({"phase": "NEWER"})] {
            assert_eq!(ending("phase", running), None);
        }
        assert_eq!(ending("done", json!({"error": {"code": 3}})), None);
        assert_eq!(ending("done", json!({"done": true, "error": {}})), Some(Ok(())));
        assert_eq!(ending("phase", json!({"phase": "DONE", "http": 200})), Some(Ok(())));
    }

    #[test]
    fn an_end_with_an_error_of_any_form_is_a_failure() {
        let failure = |operation| ending("phase", operation).unwrap().unwrap_err();
        let details = [json!({"@type": "x/google.rpc.ErrorInfo", "reason": "FULL"})];
        let standard = failure(json!({"phase": "DONE", "error": {"code": 9, "message": "no", "details": details}}));
        assert_eq!((standard.code, standard.reason.as_deref()), (Code::FailedPrecondition, Some("FULL")));

        let faults = json!([{"code": "QUOTA_EXCEEDED", "message": "too many"}, {"message": "ask for more"}]);
        let listed = failure(json!({"phase": "DONE", "http": 403, "faults": faults}));
        assert_eq!(
            (listed.to_string(), listed.details),
            ("RESOURCE_EXHAUSTED: too many".into(), vec!["ask for more".into()])
        );

        assert_eq!(failure(json!({"phase": "DONE", "http": 404})).to_string(), "NOT_FOUND: HTTP 404");
        assert_eq!(failure(json!({"phase": "ABORTED"})).to_string(), "UNKNOWN: the operation ended as \"ABORTED\"");
    }
}
