//! Why the mock cannot start, or cannot do what a test asks.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use krmgen_kind::NameError;

use crate::FaultsError;

/// Why the mock cannot start, or cannot do what a test asks.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "a variant's fields are the blanks of its message")]
pub enum Error {
    /// The address cannot be bound.
    #[error("cannot listen on {address}: {cause}; choose another address, or port 0 for any free one")]
    Listen { address: SocketAddr, cause: io::Error },
    /// The call log cannot be written.
    #[error("cannot write the call log {}: {cause}", path.display())]
    CallLog { path: PathBuf, cause: io::Error },
    /// A file that holds a required credential cannot be read.
    #[error("cannot read the token file {}: {cause}", path.display())]
    Token { path: PathBuf, cause: io::Error },
    /// The mock's own certificate or key cannot be used.
    #[error("cannot serve TLS with {}: {cause}; give a PEM certificate chain and its PEM key", path.display())]
    Tls { path: PathBuf, cause: String },
    /// The authorities for clients' certificates cannot be used.
    #[error("cannot check clients with {}: {cause}; give the PEM certificates of their authorities", path.display())]
    ClientCa { path: PathBuf, cause: String },
    /// A definition names something that its descriptors lack.
    #[error("the descriptors of {kind} lack {symbol}; run `krmgen generate`")]
    Descriptors { kind: String, symbol: String },
    /// The faults file has mistakes.
    #[error(transparent)]
    Faults(#[from] FaultsError),
    /// A fault names a method that is not served.
    #[error("a fault names the method {method:?}, which the mock does not serve; use a name such as {example}")]
    FaultMethod { method: String, example: String },
    /// A test named a kind that is not served.
    #[error("the mock serves no kind {kind}")]
    UnknownKind { kind: String },
    /// A test gave a resource name that does not fit its kind.
    #[error(transparent)]
    Name(#[from] NameError),
    /// A test named a resource that does not exist.
    #[error("the mock holds no resource {name}")]
    NoResource { name: String },
    /// A test gave JSON that is not the resource's message.
    #[error("the JSON for {name} is not a {message}: {cause}")]
    Json { name: String, message: String, cause: serde_json::Error },
    /// The calls that a test waited for did not come.
    #[error("the awaited calls did not come within {limit:?}; the latest were:\n{latest}")]
    Timeout { limit: Duration, latest: String },
}
