//! gRPC and HTTP on one port. The mock accepts connections itself, so that a fault can close one.

mod codec;
mod reflection;
mod service;
mod tls;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use hyper::body::Incoming;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto;
use krmgen_definition::Transport;
use prost_reflect::DynamicMessage;
use rustls::pki_types::CertificateDer;
pub use service::Service;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Notify;
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;
use tonic::Status;
use tonic::body::Body;

use crate::request::Sent;
use crate::{Call, rest};

/// Runs until it is dropped, which ends every connection.
pub async fn serve(listener: TcpListener, tls: Option<TlsAcceptor>, service: Arc<Service>) {
    let mut connections = JoinSet::new();
    loop {
        match listener.accept().await {
            Ok((stream, _)) => drop(connections.spawn(connect(stream, tls.clone(), service.clone()))),
            // Out of file descriptors, most likely, until a connection ends.
            Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
        }
        while connections.try_join_next().is_some() {}
    }
}

async fn connect(stream: TcpStream, tls: Option<TlsAcceptor>, service: Arc<Service>) -> std::io::Result<()> {
    stream.set_nodelay(true)?;
    match tls {
        Some(tls) => {
            let stream = tls.accept(stream).await?;
            let client = stream.get_ref().1.peer_certificates().and_then(<[_]>::first).cloned();
            converse(stream, client, service).await;
        }
        None => converse(stream, None, service).await,
    }
    Ok(())
}

async fn converse(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    client: Option<CertificateDer<'static>>,
    service: Arc<Service>,
) {
    let hang_up = Arc::new(Notify::new());
    let handler = service_fn({
        let hang_up = hang_up.clone();
        move |mut request: http::Request<Incoming>| {
            if let Some(client) = &client {
                request.extensions_mut().insert(client.clone());
            }
            route(request, service.clone(), hang_up.clone())
        }
    });
    let mut builder = auto::Builder::new(TokioExecutor::new());
    // Calls that hang must not starve the others.
    builder.http2().max_concurrent_streams(None);
    tokio::select! {
        _ = builder.serve_connection(TokioIo::new(stream), handler) => {}
        () = hang_up.notified() => {}
    }
}

async fn route(
    request: http::Request<Incoming>,
    service: Arc<Service>,
    hang_up: Arc<Notify>,
) -> Result<http::Response<Body>, Infallible> {
    let content_type = request.headers().get(http::header::CONTENT_TYPE);
    if !content_type.is_some_and(|value| value.as_bytes().starts_with(b"application/grpc")) {
        return Ok(rest::answer(request, service, hang_up).await);
    }
    let method = request.uri().path().trim_start_matches('/').replace('/', ".");
    if method.starts_with("grpc.reflection.") {
        return Ok(service.reflection.answer(&service.catalog, request).await);
    }
    let (head, body) = request.into_parts();
    let call = Call::new(method, Transport::Grpc, &head);
    let answer = |bytes: Bytes| {
        let sent = decode(&service, &call.method, bytes);
        let answer = service.clone().answer(call.clone(), sent, hang_up.clone());
        async { answer.await.outcome.map(|response| response.encode()) }
    };
    Ok(codec::unary(http::Request::from_parts(head, body), answer).await)
}

fn decode(service: &Service, method: &str, bytes: Bytes) -> Result<Sent, Status> {
    let input = service.catalog.input(method);
    let input = input.ok_or_else(|| Status::unimplemented(format!("there is no method {method}")))?;
    match DynamicMessage::decode(input, bytes) {
        Ok(message) => Ok(Sent { message, merge_patch: None }),
        Err(error) => Err(Status::invalid_argument(format!("the request cannot be decoded: {error}"))),
    }
}
