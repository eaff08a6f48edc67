//! An HTTP client that opens a connection for each request.

use std::net::SocketAddr;

use bytes::Bytes;
use http::{HeaderMap, Request};
use http_body_util::{BodyExt, Full};
use hyper::client::conn::{http1, http2};
use hyper_util::rt::{TokioExecutor, TokioIo};
use krmgen_mock::Mock;
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Result<Bytes, hyper::Error>,
}

impl Reply {
    pub fn json(&self) -> Value {
        serde_json::from_slice(self.body.as_ref().unwrap()).unwrap()
    }
}

/// `line` is such as `GET /v1/shelves`. A null body is none.
pub fn request(line: &str, body: &Value) -> Request<Full<Bytes>> {
    let (verb, path) = line.split_once(' ').unwrap();
    let body = if body.is_null() { String::new() } else { body.to_string() };
    Request::builder().method(verb).uri(path).body(body.into()).unwrap()
}

pub async fn exchange(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    is_http2: bool,
    request: Request<Full<Bytes>>,
) -> Result<Reply, hyper::Error> {
    let response = if is_http2 {
        let (mut sender, connection) = http2::handshake(TokioExecutor::new(), TokioIo::new(stream)).await?;
        tokio::spawn(connection);
        sender.send_request(request).await?
    } else {
        let (mut sender, connection) = http1::handshake(TokioIo::new(stream)).await?;
        tokio::spawn(connection);
        sender.send_request(request).await?
    };
    let (head, body) = response.into_parts();
    let body = body.collect().await.map(http_body_util::Collected::to_bytes);
    Ok(Reply { status: head.status.as_u16(), headers: head.headers, body })
}

pub async fn send(address: SocketAddr, request: Request<Full<Bytes>>) -> Result<Reply, hyper::Error> {
    exchange(TcpStream::connect(address).await.unwrap(), false, request).await
}

pub trait Http {
    async fn http(&self, line: &str, body: Value) -> Reply;

    async fn ok(&self, line: &str, body: Value) -> Value {
        let reply = self.http(line, body).await;
        assert_eq!(reply.status, 200, "{line}: {}", reply.json());
        reply.json()
    }

    async fn get(&self, path: &str) -> Value {
        self.ok(&format!("GET {path}"), Value::Null).await
    }

    /// Such as `404 NOT_FOUND: the text`.
    async fn error(&self, line: &str, body: Value) -> String {
        let reply = self.http(line, body).await;
        let error = &reply.json()["error"];
        assert_eq!(error["code"], reply.status, "{line}");
        format!("{} {}: {}", reply.status, error["status"].as_str().unwrap(), error["message"].as_str().unwrap())
    }
}

impl Http for Mock {
    async fn http(&self, line: &str, body: Value) -> Reply {
        send(self.address(), request(line, &body)).await.unwrap()
    }
}
