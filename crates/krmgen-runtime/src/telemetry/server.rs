//! Serves `/metrics`, `/healthz` and `/readyz`.

use std::convert::Infallible;
use std::future::ready;
use std::sync::Arc;
use std::time::Duration;

use http::header::{CONTENT_TYPE, HeaderValue};
use http::{Response, StatusCode};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;

use super::Watches;
use super::metrics::{self, Gauges};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
/// Each connection serves one request, so that none can be held open.
const CONNECTION_LIFE: Duration = Duration::from_secs(30);
const AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(100);

pub trait Source: Send + Sync + 'static {
    fn watches(&self) -> &Watches;
    fn gauges(&self) -> Gauges;
}

pub async fn serve(listener: TcpListener, source: Arc<dyn Source>) {
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            tokio::time::sleep(AFTER_FAILED_ACCEPT).await;
            continue;
        };
        let source = Arc::clone(&source);
        let handler = service_fn(move |request| ready(Ok::<_, Infallible>(answer(&*source, request.uri().path()))));
        let connection = http1::Builder::new().keep_alive(false).serve_connection(TokioIo::new(stream), handler);
        tokio::spawn(tokio::time::timeout(CONNECTION_LIFE, connection));
    }
}

fn answer(source: &dyn Source, path: &str) -> Response<String> {
    let verdict = |faults: Vec<String>| {
        let status = if faults.is_empty() { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
        (status, "text/plain", if faults.is_empty() { "ok\n".to_owned() } else { faults.join("\n") + "\n" })
    };
    let (status, content_type, body) = match path {
        "/metrics" => (StatusCode::OK, OPEN_METRICS, metrics::encode(&source.gauges())),
        "/healthz" => verdict(source.watches().dead()),
        "/readyz" => verdict(source.watches().unready()),
        _ => (StatusCode::NOT_FOUND, "text/plain", "try /metrics, /healthz or /readyz\n".to_owned()),
    };
    let mut response = Response::new(body);
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}
