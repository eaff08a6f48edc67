//! gRPC and HTTP on one port. The mock accepts connections itself, so that a fault can close one.

mod codec;
mod reflection;
mod service;

use std::convert::Infallible;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use hyper::body::Incoming;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto;
use krmgen_definition::Transport;
use prost_reflect::DynamicMessage;
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
pub use service::Service;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Notify;
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;
use tonic::Status;
use tonic::body::Body;

use crate::request::Sent;
use crate::{Call, Error, Tls, rest};

pub fn acceptor(tls: &Tls) -> Result<TlsAcceptor, Error> {
    let unusable = |path: &Path, cause: String| Error::Tls { path: path.to_owned(), cause };
    let chain = CertificateDer::pem_file_iter(&tls.cert).and_then(Iterator::collect);
    let chain = chain.map_err(|error| unusable(&tls.cert, error.to_string()))?;
    let key = PrivateKeyDer::from_pem_file(&tls.key).map_err(|error| unusable(&tls.key, error.to_string()))?;
    let mut config = ServerConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into())
        .with_safe_default_protocol_versions()
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, key))
        .map_err(|error| unusable(&tls.cert, error.to_string()))?;
    config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    Ok(Arc::new(config).into())
}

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
        Some(tls) => converse(tls.accept(stream).await?, service).await,
        None => converse(stream, service).await,
    }
    Ok(())
}

async fn converse(stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static, service: Arc<Service>) {
    let hang_up = Arc::new(Notify::new());
    let handler = service_fn({
        let hang_up = hang_up.clone();
        move |request| route(request, service.clone(), hang_up.clone())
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
