//! An OAuth token endpoint on loopback.

use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use http::{HeaderValue, Request, Response, StatusCode, header};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use serde_json::json;
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

use crate::Error;
use crate::error::Doing;
use crate::process::Folder;

/// Hands out one access token, to whoever has its key file.
///
/// The key is of the type `authorized_user`: with a `service_account` key the library signs a token of its own, and
/// calls no endpoint.
pub struct TokenStub {
    folder: Folder,
    state: Arc<State>,
    server: JoinHandle<()>,
}

struct State {
    token: String,
    fail_next: AtomicBool,
    requests: AtomicUsize,
}

impl TokenStub {
    /// Serves `token` on a free loopback port, until it is dropped.
    pub async fn start(token: &str) -> Result<Self, Error> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.doing("listen on loopback")?;
        let address = listener.local_addr().doing("listen on loopback")?;
        let key = json!({
            "type": "authorized_user",
            "client_id": "test",
            "client_secret": "test",
            "refresh_token": "test",
            "token_uri": format!("http://{address}/token"),
        });
        let folder = Folder::new()?;
        folder.write("key.json", &key.to_string())?;
        let impersonating = json!({
            "type": "impersonated_service_account",
            "service_account_impersonation_url": format!("http://{address}/serviceAccounts/test:generateAccessToken"),
            "source_credentials": key,
        });
        folder.write("impersonating.json", &impersonating.to_string())?;
        let state = Arc::new(State { token: token.to_owned(), fail_next: false.into(), requests: 0.into() });
        Ok(Self { folder, state: Arc::clone(&state), server: tokio::spawn(serve(listener, state)) })
    }

    /// The value for `GOOGLE_APPLICATION_CREDENTIALS`.
    pub fn key_file(&self) -> PathBuf {
        self.folder.join("key.json")
    }

    /// A key file that trades the stub's token for that of another account, which is `impersonated-<token>`.
    pub fn impersonating_key_file(&self) -> PathBuf {
        self.folder.join("impersonating.json")
    }

    /// Refuses the next request, with an error that clients do not retry by themselves.
    pub fn fail_once(&self) {
        self.state.fail_next.store(true, Ordering::SeqCst);
    }

    /// How many requests it has had, refused ones included.
    pub fn requests(&self) -> usize {
        self.state.requests.load(Ordering::SeqCst)
    }
}

impl Drop for TokenStub {
    fn drop(&mut self) {
        self.server.abort();
    }
}

async fn serve(listener: TcpListener, state: Arc<State>) {
    while let Ok((stream, _)) = listener.accept().await {
        let state = Arc::clone(&state);
        let handler = service_fn(move |request| answer(request, Arc::clone(&state)));
        // No connection stays open, to be served after the stub is dropped.
        tokio::spawn(http1::Builder::new().keep_alive(false).serve_connection(TokioIo::new(stream), handler));
    }
}

async fn answer(request: Request<Incoming>, state: Arc<State>) -> hyper::Result<Response<String>> {
    let (head, body) = request.into_parts();
    // Closing a socket with input unread would reset it before the client has the reply.
    body.collect().await?;
    let bearer = head.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.strip_prefix("Bearer "));
    state.requests.fetch_add(1, Ordering::SeqCst);
    let (status, body) = if state.fail_next.swap(false, Ordering::SeqCst) {
        (StatusCode::BAD_REQUEST, json!({"error": "invalid_grant"}))
    } else if let Some(token) = bearer {
        (StatusCode::OK, json!({"accessToken": format!("impersonated-{token}"), "expireTime": "2100-01-01T00:00:00Z"}))
    } else {
        (StatusCode::OK, json!({"access_token": state.token, "token_type": "Bearer", "expires_in": 3600}))
    };
    let mut response = Response::new(body.to_string());
    *response.status_mut() = status;
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
    Ok(response)
}
