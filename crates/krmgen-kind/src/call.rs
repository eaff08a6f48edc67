//! Calling the service from a hook, the same way over gRPC and HTTP.

use std::fmt;
use std::time::Duration;

use async_trait::async_trait;
use prost::Message;
use serde::{Deserialize, Serialize};

/// The service of the object being reconciled. It adds credentials, the routing header and a deadline.
#[async_trait]
pub trait Service: Send + Sync {
    /// Sends one call, and waits for its reply.
    async fn send(&self, call: Call) -> Result<Reply, CallError>;
}

/// A request that is about to be sent.
#[derive(Clone, PartialEq, Eq)]
pub struct Call {
    /// The method's full name, such as `example.library.v1.Library.CreateBook`.
    pub method: String,
    /// The encoded request message.
    pub request: Vec<u8>,
    /// What a hook has added to the runtime's own headers.
    pub headers: Vec<Header>,
}

/// An HTTP header, or an entry of gRPC metadata. It has no `Debug`, since its value may be a secret.
#[derive(Clone, PartialEq, Eq)]
pub struct Header {
    /// Such as `x-goog-user-project`.
    pub name: String,
    /// The text that is sent under that name.
    pub value: String,
    /// Whether it is a credential.
    pub is_secret: bool,
}

impl Call {
    /// A call of the method with this full name, with no headers of its own.
    pub fn new(method: &str, request: &impl Message) -> Self {
        Self::encoded(method, request.encode_to_vec())
    }

    /// The same, for a request that is encoded already.
    pub fn encoded(method: &str, request: Vec<u8>) -> Self {
        Self { method: method.to_owned(), request, headers: Vec::new() }
    }

    /// Sets a header of this call. If the name or the value cannot be sent, the call fails.
    pub fn header(self, name: &str, value: impl Into<String>) -> Self {
        let is_secret = name.eq_ignore_ascii_case("authorization");
        self.with(Header { name: name.to_owned(), value: value.into(), is_secret })
    }

    /// Sets a header that is a credential: it is taken out of errors, and left out of a call in plain text.
    pub fn secret_header(self, name: &str, value: impl Into<String>) -> Self {
        self.with(Header { name: name.to_owned(), value: value.into(), is_secret: true })
    }

    fn with(mut self, header: Header) -> Self {
        self.headers.retain(|other| !other.name.eq_ignore_ascii_case(&header.name));
        self.headers.push(header);
        self
    }

    /// The request as a prost type. Fails if the bytes are not of that message.
    pub fn decode<Request: Message + Default>(&self) -> Result<Request, CallError> {
        Ok(Request::decode(self.request.as_slice())?)
    }

    /// Changes the request. The runtime puts back the fields that `Request` is too old to know.
    pub fn edit<Request: Message + Default>(self, change: impl FnOnce(&mut Request)) -> Result<Self, CallError> {
        let mut request = self.decode()?;
        change(&mut request);
        Ok(Self { request: request.encode_to_vec(), ..self })
    }
}

/// What a method returned. If that is an operation, the runtime polls it.
#[derive(Clone, PartialEq, Eq)]
pub struct Reply {
    /// The full name of the method that answered.
    pub method: String,
    /// The encoded response message.
    pub response: Vec<u8>,
}

impl Reply {
    /// For a hook that answers in place of `method`.
    pub fn new(method: &str, response: &impl Message) -> Self {
        Self { method: method.to_owned(), response: response.encode_to_vec() }
    }

    /// The response as a prost type. Fails if the bytes are not of that message.
    pub fn decode<Response: Message + Default>(&self) -> Result<Response, CallError> {
        Ok(Response::decode(self.response.as_slice())?)
    }

    /// Changes the response. The runtime puts back the fields that `Response` is too old to know.
    pub fn edit<Response: Message + Default>(self, change: impl FnOnce(&mut Response)) -> Result<Self, CallError> {
        let mut response = self.decode()?;
        change(&mut response);
        Ok(Self { method: self.method, response: response.encode_to_vec() })
    }
}

/// A call that failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{code}: {message}")]
#[non_exhaustive]
pub struct CallError {
    /// The gRPC code. An HTTP failure is given the nearest one.
    pub code: Code,
    /// What went wrong, for people.
    pub message: String,
    /// The request fields that the service objected to.
    pub violations: Vec<Violation>,
    /// Why, as a word for programs, such as `SERVICE_DISABLED`.
    pub reason: Option<String>,
    /// What else the service said, a sentence each: failed preconditions, exceeded quotas, links to help.
    pub details: Vec<String>,
    /// How long the service asked us to wait.
    pub retry_after: Option<Duration>,
    /// Whether the call is known not to have left, as when no connection could be opened.
    pub unsent: bool,
    /// Whether the error is that of a connection or a gateway, behind which the service may still be at work.
    pub unanswered: bool,
}

/// One request field that the service objected to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// Its path in the request, as the service spells it.
    pub field: String,
    /// What is wrong with its value.
    pub description: String,
}

impl CallError {
    /// An error with no details.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            violations: Vec::new(),
            reason: None,
            details: Vec::new(),
            retry_after: None,
            unsent: false,
            unanswered: false,
        }
    }
}

impl From<prost::DecodeError> for CallError {
    fn from(error: prost::DecodeError) -> Self {
        Self::new(Code::Internal, error.to_string())
    }
}

macro_rules! codes {
    ($($code:ident = $number:literal $name:literal,)*) => {
        /// A gRPC status code.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Code {
            $(#[doc = concat!("`", $name, "`, which is number ", $number, ".")] #[serde(rename = $name)] $code = $number,)*
        }

        impl Code {
            /// Every code, in the order of their numbers.
            pub const ALL: &[Self] = &[$(Self::$code),*];

            /// Such as `NOT_FOUND`.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$code => $name,)*
                }
            }
        }
    };
}

codes! {
    Ok = 0 "OK",
    Cancelled = 1 "CANCELLED",
    Unknown = 2 "UNKNOWN",
    InvalidArgument = 3 "INVALID_ARGUMENT",
    DeadlineExceeded = 4 "DEADLINE_EXCEEDED",
    NotFound = 5 "NOT_FOUND",
    AlreadyExists = 6 "ALREADY_EXISTS",
    PermissionDenied = 7 "PERMISSION_DENIED",
    ResourceExhausted = 8 "RESOURCE_EXHAUSTED",
    FailedPrecondition = 9 "FAILED_PRECONDITION",
    Aborted = 10 "ABORTED",
    OutOfRange = 11 "OUT_OF_RANGE",
    Unimplemented = 12 "UNIMPLEMENTED",
    Internal = 13 "INTERNAL",
    Unavailable = 14 "UNAVAILABLE",
    DataLoss = 15 "DATA_LOSS",
    Unauthenticated = 16 "UNAUTHENTICATED",
}

impl From<i32> for Code {
    fn from(number: i32) -> Self {
        Self::ALL.iter().copied().find(|code| *code as i32 == number).unwrap_or(Self::Unknown)
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}
