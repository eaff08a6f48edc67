//! The record of calls.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use krmgen_definition::Transport;
use krmgen_kind::call::Code;
use rustls::pki_types::CertificateDer;
use serde::Serialize;
use tokio::sync::watch;

use crate::Error;

/// One call. It is recorded once its outcome is settled, before the reply is sent.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Call {
    /// The full name, such as `example.library.v1.Library.GetBook`. For a URL that no method has, its verb and path.
    pub method: String,
    /// As proto JSON. Null if it could not be decoded.
    pub request: serde_json::Value,
    /// How it ended: `Ok`, or the code of the error.
    pub code: Code,
    /// The text of the error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The resource that the call is about: the parent of a List, the resource of a polled operation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Whether the method is one that changes resources, whatever came of this call.
    pub write: bool,
    /// Whether a fault was injected.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub faulted: bool,
    /// The `x-goog-request-params` header, as sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub routing: Option<String>,
    /// The `x-goog-user-project` header.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quota_project: Option<String>,
    /// The `authorization` header. Like the fields below, it stays out of the log file.
    #[serde(skip)]
    pub authorization: Option<String>,
    /// All its headers.
    #[serde(skip)]
    pub headers: http::HeaderMap,
    /// The certificate that the client presented, in DER.
    #[serde(skip)]
    pub client_certificate: Option<Vec<u8>>,
    /// The `if-match` header.
    #[serde(skip)]
    pub if_match: Option<String>,
    /// Whether it came over gRPC or HTTP.
    #[serde(skip)]
    pub transport: Transport,
    /// The `x-krmgen-host` header, else the host that the request names.
    #[serde(skip)]
    pub host: Option<String>,
    /// Over HTTP: the verb, path and query as sent, such as `GET /v1/shelves?pageSize=5`.
    #[serde(skip)]
    pub url: Option<String>,
    /// Over HTTP: the body as sent, if there was one.
    #[serde(skip)]
    pub body: Option<String>,
    /// When it arrived.
    #[serde(skip)]
    pub received: Instant,
}

impl Call {
    pub(crate) fn new(method: String, transport: Transport, head: &http::request::Parts) -> Self {
        let headers = &head.headers;
        let header = |name: &str| headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned());
        Self {
            method,
            request: serde_json::Value::Null,
            code: Code::Ok,
            message: None,
            name: None,
            write: false,
            faulted: false,
            routing: header("x-goog-request-params"),
            quota_project: header("x-goog-user-project"),
            authorization: header("authorization"),
            headers: headers.clone(),
            client_certificate: head.extensions.get::<CertificateDer<'static>>().map(|der| der.to_vec()),
            if_match: header("if-match"),
            transport,
            host: header("x-krmgen-host")
                .or_else(|| head.uri.authority().map(ToString::to_string))
                .or_else(|| header("host")),
            url: None,
            body: None,
            received: Instant::now(),
        }
    }

    /// The method without its service, such as `GetBook`.
    pub fn short_method(&self) -> &str {
        self.method.rsplit('.').next().unwrap_or_default()
    }
}

pub(crate) struct Log {
    calls: watch::Sender<Vec<Call>>,
    file: Option<File>,
}

impl Log {
    pub fn open(path: Option<&Path>) -> Result<Self, Error> {
        // Appending lets a reader empty the file between its checks.
        let open = |path: &Path| {
            File::create(path)
                .and_then(|_| File::options().append(true).open(path))
                .map_err(|cause| Error::CallLog { path: path.to_owned(), cause })
        };
        Ok(Self { calls: watch::Sender::default(), file: path.map(open).transpose()? })
    }

    pub fn record(&self, call: Call) -> io::Result<()> {
        if let Some(mut file) = self.file.as_ref() {
            let mut line = serde_json::to_vec(&call)?;
            line.push(b'\n');
            file.write_all(&line)?;
        }
        self.calls.send_modify(|calls| calls.push(call));
        Ok(())
    }

    pub fn calls(&self) -> Vec<Call> {
        self.calls.borrow().clone()
    }

    pub fn take(&self) -> Vec<Call> {
        self.calls.send_replace(Vec::new())
    }

    pub async fn wait_for(&self, limit: Duration, mut holds: impl FnMut(&[Call]) -> bool) -> Result<Vec<Call>, Error> {
        let mut changes = self.calls.subscribe();
        let waiting = async {
            loop {
                // A copy, so that the condition may use the mock while calls are being recorded.
                let calls = changes.borrow_and_update().clone();
                if holds(&calls) || changes.changed().await.is_err() {
                    return calls;
                }
            }
        };
        tokio::time::timeout(limit, waiting).await.map_err(|_| Error::Timeout { limit, latest: self.latest() })
    }

    fn latest(&self) -> String {
        let calls = self.calls.borrow();
        let line = |call: &Call| {
            let (name, message) = (call.name.as_deref().unwrap_or("-"), call.message.as_deref().unwrap_or_default());
            format!("  {} {name}: {} {message}", call.short_method(), call.code)
        };
        calls[calls.len().saturating_sub(20)..].iter().map(line).collect::<Vec<_>>().join("\n")
    }
}
