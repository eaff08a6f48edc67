//! One call over HTTP and JSON.

mod binding;
mod error;
pub(crate) mod json;
mod merge_patch;

use std::sync::OnceLock;

use http::header::{ACCEPT, CONTENT_LENGTH, CONTENT_TYPE};
use http::{HeaderMap, HeaderValue, Method, Uri};
use krmgen_definition::HttpRule;
use krmgen_kind::call::{CallError, Code};
use prost::Message;
use prost_reflect::{DynamicMessage, MethodDescriptor};
use reqwest::{Certificate, Client, Identity, Response, redirect, retry};
use serde_json::Value as Json;

pub(super) use self::binding::encoded;
use self::binding::{HttpRequest, bind};
pub(crate) use self::error::{code_for, is_busy_reason};
pub(crate) use self::merge_patch::with_removals;
use super::connection::{CONNECT_TIMEOUT, KEEP_ALIVE, MAX_REPLY_BYTES, Tls, USER_AGENT};
use super::status::{causes, too_large, unreachable, unreadable, unsent};

/// With `--endpoint`, names the host that the call would have gone to.
pub(super) const HOST_HEADER: &str = "x-krmgen-host";
const JSON: HeaderValue = HeaderValue::from_static("application/json");

/// The connections to all hosts. It is built when a call first needs it.
#[derive(Default)]
pub struct RestClient(OnceLock<Client>);

/// A request that is ready to go.
pub(super) struct RestCall<'a> {
    client: Client,
    url: &'a Uri,
    method: &'a MethodDescriptor,
    request: HttpRequest<'a>,
}

impl RestClient {
    pub(super) fn prepare<'a>(
        &self,
        (url, tls): (&'a Uri, &Tls),
        (method, rules): (&'a MethodDescriptor, &'a [HttpRule]),
        request: &[u8],
        escapes_slash: bool,
    ) -> Result<RestCall<'a>, CallError> {
        let request = DynamicMessage::decode(method.input(), request)?;
        let request = bind(rules, &request, escapes_slash).map_err(|cause| {
            CallError::new(Code::Unimplemented, format!("{} cannot go over HTTP: {cause}", method.full_name()))
        })?;
        let client = self.client(tls).map_err(|error| unreachable(url, &error))?;
        Ok(RestCall { client, url, method, request })
    }

    pub(super) fn client(&self, tls: &Tls) -> reqwest::Result<Client> {
        if let Some(client) = self.0.get() {
            return Ok(client.clone());
        }
        // A redirect would take the token and the body to a host that nobody chose.
        let mut builder = Client::builder()
            .redirect(redirect::Policy::none())
            .retry(retry::never())
            .user_agent(USER_AGENT)
            .connect_timeout(CONNECT_TIMEOUT)
            .http2_keep_alive_interval(KEEP_ALIVE);
        if let Some(pem) = &tls.authorities {
            builder = builder.tls_certs_only(Certificate::from_pem_bundle(pem)?);
        }
        if let Some(client) = &tls.client {
            // One file may hold both, and its chain must not be sent twice.
            let key = if client.key == client.chain { &[][..] } else { &client.key };
            builder = builder.identity(Identity::from_pem(&[&client.chain[..], b"\n", key].concat())?);
        }
        let client = builder.build()?;
        Ok(self.0.get_or_init(|| client).clone())
    }
}

impl RestCall<'_> {
    /// Returns the encoded reply.
    pub(super) async fn send(self, mut headers: HeaderMap) -> Result<Vec<u8>, CallError> {
        let Self { client, url, method, request: HttpRequest { rule, target, body } } = self;
        let verb = rule.verb.parse::<Method>();
        let verb = verb.map_err(|_| unsent(CallError::new(Code::Internal, format!("{:?} is no verb", rule.verb))))?;
        let is_read = verb == Method::GET;
        headers.insert(ACCEPT, JSON);
        if body.is_some() {
            headers.insert(CONTENT_TYPE, JSON);
        } else if !is_read {
            // Front ends answer 411 to a write of unknown length.
            headers.insert(CONTENT_LENGTH, 0.into());
        }
        let whole = format!("{}{target}", url.to_string().trim_end_matches('/'));
        let body = body.map(|body| body.to_string()).unwrap_or_default();
        let sent = client.request(verb, whole).headers(headers).body(body).send().await;
        // The query may hold a secret.
        let mut response = sent.map_err(reqwest::Error::without_url).map_err(|cause| {
            let error = unreachable(url, &cause);
            if cause.is_connect() || cause.is_builder() { unsent(error) } else { error }
        })?;

        let body = read_body(url, &mut response).await?;
        if !response.status().is_success() {
            return Err(error::from_response(response.status(), response.headers(), &body));
        }
        if body.is_empty() && !is_read {
            return Ok(Vec::new());
        }
        let mut json: Json = serde_json::from_slice(&body).map_err(|cause| {
            unreadable(url, format!("it is not JSON ({}; {cause})", error::content_type(response.headers())))
        })?;
        if let Some(field) = &rule.response_body {
            json = Json::from_iter([(field.clone(), json)]);
        }
        Ok(json::decode(&method.output(), json).map_err(|misfit| unreadable(url, misfit))?.encode_to_vec())
    }
}

pub(super) async fn read_body(url: &Uri, response: &mut Response) -> Result<Vec<u8>, CallError> {
    let cut_short = |cause: reqwest::Error| {
        let message = format!("the reply of {url} was cut short: {}", causes(&cause.without_url()));
        CallError::new(Code::Unavailable, message)
    };
    if response.content_length().is_some_and(|length| length > MAX_REPLY_BYTES as u64) {
        return Err(too_large(url));
    }
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(cut_short)? {
        if body.len() + chunk.len() > MAX_REPLY_BYTES {
            return Err(too_large(url));
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}
