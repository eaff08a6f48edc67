//! What a call returns, before a transport encodes it.

use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage};
use prost_types::Any;

#[derive(Clone)]
pub enum Response {
    Message(DynamicMessage),
    /// With the descriptors of the messages that it holds.
    Operation(Operation, DescriptorPool),
}

impl Response {
    pub fn encode(&self) -> Vec<u8> {
        match self {
            Self::Message(message) => message.encode_to_vec(),
            Self::Operation(operation, _) => operation.encode_to_vec(),
        }
    }
}

/// `google.longrunning.Operation`.
#[derive(Clone, PartialEq, Message)]
pub struct Operation {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(message, optional, tag = "2")]
    pub metadata: Option<Any>,
    #[prost(bool, tag = "3")]
    pub done: bool,
    #[prost(message, optional, tag = "4")]
    pub error: Option<tonic_types::Status>,
    #[prost(message, optional, tag = "5")]
    pub response: Option<Any>,
}

/// An error as the `google.rpc.Status` that holds its details.
pub fn rpc_status(status: &tonic::Status) -> tonic_types::Status {
    let details = tonic_types::Status::decode(status.details()).unwrap_or_default().details;
    tonic_types::Status { code: status.code().into(), message: status.message().to_owned(), details }
}
