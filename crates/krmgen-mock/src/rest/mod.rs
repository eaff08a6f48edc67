//! HTTP and JSON, mapped to methods as their `google.api.http` rules say.

mod decode;
mod error;
mod reply;
mod routes;

use std::sync::Arc;

pub use error::http_status;
use http_body_util::{BodyExt, Limited};
use hyper::body::Incoming;
use krmgen_definition::Transport;
use reply::Format;
pub use routes::Routes;
use tokio::sync::Notify;
use tonic::Status;
use tonic::body::Body;

use crate::Call;
use crate::server::Service;

/// The same as for a gRPC message.
const BODY_LIMIT: usize = 4 << 20;

pub async fn answer(
    request: http::Request<Incoming>,
    service: Arc<Service>,
    hang_up: Arc<Notify>,
) -> http::Response<Body> {
    let (head, body) = request.into_parts();
    let body = Limited::new(body, BODY_LIMIT).collect().await.map(http_body_util::Collected::to_bytes);
    let body = body.map_err(|error| Status::invalid_argument(format!("the body cannot be read: {error}")));
    let (path, query) = (head.uri.path(), head.uri.query().unwrap_or_default());

    // Until a route is found, the path stands for the method.
    let mut call = Call::new(format!("{} {path}", head.method), Transport::Rest, &head);
    call.url = Some(format!("{} {}", head.method, head.uri.path_and_query().map_or(path, |both| both.as_str())));
    call.body =
        body.as_ref().ok().filter(|body| !body.is_empty()).map(|body| String::from_utf8_lossy(body).into_owned());

    let matches = service.routes().matching(head.method.as_str(), path, call.host.as_deref());
    let is_ambiguous = matches.len() > 1;
    let attempts = matches.into_iter().map(|found| {
        let decoded = body.clone().and_then(|body| decode::request(&found, query, &body));
        (found.route, decoded)
    });
    // Services that share a path are told apart by which can read the request, and then by which has the resource.
    let best = attempts.rev().max_by_key(|(route, decoded)| {
        let is_known = |(sent, _): &_| is_ambiguous && service.knows(&route.method, sent);
        (decoded.is_ok(), decoded.as_ref().is_ok_and(is_known), route.words())
    });
    let decoded = match best {
        Some((route, decoded)) => {
            call.method.clone_from(&route.method);
            decoded
        }
        None => Err(Status::unimplemented(format!("no method has the URL {}", call.method))),
    };
    let (sent, format) = match decoded {
        Ok((sent, format)) => (Ok(sent), format),
        Err(refusal) => (Err(refusal), Format::default()),
    };
    let answer = service.answer(call, sent, hang_up).await;
    reply::reply(answer.outcome, &format, answer.http_reply)
}
