//! What the connections of both transports keep to.

use std::time::Duration;

pub const USER_AGENT: &str = concat!("krmgen/", env!("CARGO_PKG_VERSION"));
pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
/// Pings go out only during a call, and find a connection that died silently.
pub const KEEP_ALIVE: Duration = Duration::from_secs(30);
/// A page of large resources can exceed gRPC's usual 4 MiB.
pub const MAX_REPLY_BYTES: usize = 64 << 20;
/// An error travels in headers, and one over the limit would cut the connection that all calls share.
pub const MAX_HEADER_BYTES: u32 = 16 << 20;

/// What a connection is secured with, as PEM texts. It has no `Debug`, since it may hold a key.
#[derive(Clone, PartialEq, Eq)]
pub struct Tls {
    /// Whose certificates are accepted. None for the system's authorities.
    pub authorities: Option<Vec<u8>>,
    pub client: Option<ClientCertificate>,
}

/// What is presented in mutual TLS.
#[derive(Clone, PartialEq, Eq)]
pub struct ClientCertificate {
    pub chain: Vec<u8>,
    pub key: Vec<u8>,
}
