//! Long-running operations. Only `done`, the error and a name in the response are trusted.

use prost::Message;
use prost_types::Any;

use super::Failure;

pub const OPERATION_MESSAGE: &str = "google.longrunning.Operation";
pub const POLL_METHOD: &str = "google.longrunning.Operations.GetOperation";

/// How far a write has come.
pub enum Progress {
    /// It succeeded. With the name or id that the reply gives for the resource, if any.
    Done(Option<String>),
    /// The operation of this name is under way.
    Pending(String),
    /// Its operation ended in an error.
    Failed(Failure),
    /// The service no longer knows its operation, so the outcome is unknown.
    Expired,
}

#[derive(Clone, PartialEq, Message)]
pub struct Operation {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(bool, tag = "3")]
    pub done: bool,
    #[prost(message, optional, tag = "4")]
    pub error: Option<Status>,
    #[prost(message, optional, tag = "5")]
    pub response: Option<Any>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Status {
    #[prost(int32, tag = "1")]
    pub code: i32,
    #[prost(string, tag = "2")]
    pub message: String,
    #[prost(message, repeated, tag = "3")]
    pub details: Vec<Any>,
}

#[derive(Clone, PartialEq, Message)]
pub struct GetOperationRequest {
    #[prost(string, tag = "1")]
    pub name: String,
}
