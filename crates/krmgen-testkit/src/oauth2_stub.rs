//! A token endpoint for OAuth2's client credentials grant, behind TLS on loopback.

use std::collections::HashMap;
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::{Request, Response, StatusCode, header};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto;
use krmgen_mock::Tls;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

use crate::Error;
use crate::error::Doing;
use crate::process::Folder;

/// Issues `access-token-1`, `access-token-2` and so on, for one secret. A refusal echoes the secret that was sent.
pub struct OAuth2Stub {
    url: String,
    state: Arc<Mutex<State>>,
    server: JoinHandle<()>,
}

/// What a client asked for.
#[derive(Clone, Debug)]
pub struct TokenRequest {
    /// The members of the form.
    pub form: HashMap<String, String>,
    /// The id and secret in the `Authorization` header, decoded.
    pub basic: Option<(String, String)>,
}

struct State {
    folder: Folder,
    secret: String,
    lifetime_seconds: u64,
    issued: usize,
    requests: Vec<TokenRequest>,
}

const TOKEN_FILE: &str = "token";

impl OAuth2Stub {
    /// Serves on a free loopback port until it is dropped, and accepts only `secret`.
    pub async fn start(tls: &Tls, secret: &str) -> Result<Self, Error> {
        let acceptor = tls.acceptor(None)?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.doing("listen on loopback")?;
        let url = format!("https://{}/token", listener.local_addr().doing("listen on loopback")?);
        let state = State {
            folder: Folder::new()?,
            secret: secret.into(),
            lifetime_seconds: 3600,
            issued: 0,
            requests: vec![],
        };
        let state = Arc::new(Mutex::new(state));
        let shared = Arc::clone(&state);
        let server = tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let (accepted, state) = (acceptor.accept(stream), Arc::clone(&shared));
                tokio::spawn(async move {
                    let stream = TokioIo::new(accepted.await.ok()?);
                    let handler = service_fn(move |request| answer(request, Arc::clone(&state)));
                    auto::Builder::new(TokioExecutor::new()).serve_connection(stream, handler).await.ok()
                });
            }
        });
        let stub = Self { url, state, server };
        stub.revoke()?;
        Ok(stub)
    }

    /// The value for `--oauth2-token-url`.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Holds the latest token, for the mock's `require_token`.
    pub fn token_file(&self) -> PathBuf {
        lock(&self.state).folder.join(TOKEN_FILE)
    }

    /// Takes the latest token out of that file.
    pub fn revoke(&self) -> Result<(), Error> {
        lock(&self.state).folder.write(TOKEN_FILE, "revoked").map(drop)
    }

    /// Accepts this secret from now on, and no other.
    pub fn set_secret(&self, secret: &str) {
        secret.clone_into(&mut lock(&self.state).secret);
    }

    /// The `expires_in` of later tokens. At first it is an hour.
    pub fn set_lifetime(&self, seconds: u64) {
        lock(&self.state).lifetime_seconds = seconds;
    }

    /// The requests so far, refused ones included.
    pub fn requests(&self) -> Vec<TokenRequest> {
        lock(&self.state).requests.clone()
    }
}

impl Drop for OAuth2Stub {
    fn drop(&mut self) {
        self.server.abort();
    }
}

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

async fn answer(request: Request<Incoming>, state: Arc<Mutex<State>>) -> hyper::Result<Response<String>> {
    let basic = request.headers().get(header::AUTHORIZATION).and_then(|value| basic(value.to_str().ok()?));
    let body = request.into_body().collect().await?.to_bytes();
    let form = form_urlencoded::parse(&body).into_owned().collect();
    let (status, body) = lock(&state).grant(TokenRequest { form, basic });
    let mut response = Response::new(body.to_string());
    *response.status_mut() = status;
    Ok(response)
}

/// RFC 6749 has the id and the secret encoded as in a form, before Basic joins them.
fn basic(header: &str) -> Option<(String, String)> {
    let joined = String::from_utf8(BASE64_STANDARD.decode(header.strip_prefix("Basic ")?).ok()?).ok()?;
    form_urlencoded::parse(joined.replacen(':', "=", 1).as_bytes()).into_owned().next()
}

impl State {
    fn grant(&mut self, request: TokenRequest) -> (StatusCode, Value) {
        let sent = request.basic.as_ref().map(|(_, secret)| secret).or(request.form.get("client_secret")).cloned();
        let is_known_grant = request.form.get("grant_type").is_some_and(|grant| grant == "client_credentials");
        self.requests.push(request);
        if !is_known_grant {
            return (StatusCode::BAD_REQUEST, json!({"error": "unsupported_grant_type"}));
        }
        if sent.as_ref() != Some(&self.secret) {
            let description = format!("{} is not the secret", sent.unwrap_or_default());
            return (StatusCode::UNAUTHORIZED, json!({"error": "invalid_client", "error_description": description}));
        }
        self.issued += 1;
        let token = format!("access-token-{}", self.issued);
        match self.folder.write(TOKEN_FILE, &token) {
            Ok(_) => (
                StatusCode::OK,
                json!({"access_token": token, "token_type": "Bearer", "expires_in": self.lifetime_seconds}),
            ),
            Err(error) => (StatusCode::INTERNAL_SERVER_ERROR, json!({"error_description": error.to_string()})),
        }
    }
}
