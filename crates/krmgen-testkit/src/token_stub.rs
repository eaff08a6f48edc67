//! An OAuth token endpoint on loopback.

use std::io;
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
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
        tokio::spawn(answer(stream, Arc::clone(&state)));
    }
}

async fn answer(stream: TcpStream, state: Arc<State>) -> io::Result<()> {
    let mut stream = BufReader::new(stream);
    let bearer = read_request(&mut stream).await?;
    state.requests.fetch_add(1, Ordering::SeqCst);
    let (status, body) = if state.fail_next.swap(false, Ordering::SeqCst) {
        ("400 Bad Request", json!({"error": "invalid_grant"}))
    } else if let Some(token) = bearer {
        ("200 OK", json!({"accessToken": format!("impersonated-{token}"), "expireTime": "2100-01-01T00:00:00Z"}))
    } else {
        ("200 OK", json!({"access_token": state.token, "token_type": "Bearer", "expires_in": 3600}))
    };
    let body = body.to_string();
    let headers = format!("content-type: application/json\r\ncontent-length: {}\r\nconnection: close", body.len());
    stream.write_all(format!("HTTP/1.1 {status}\r\n{headers}\r\n\r\n{body}").as_bytes()).await
}

/// Returns its bearer token. Closing a socket with input unread would reset it before the client has the reply.
async fn read_request(stream: &mut BufReader<TcpStream>) -> io::Result<Option<String>> {
    let (mut length, mut bearer) = (0, None);
    let mut lines = (&mut *stream).lines();
    while let Some(line) = lines.next_line().await?.filter(|line| !line.is_empty()) {
        if let Some(value) = line.to_ascii_lowercase().strip_prefix("content-length:") {
            length = value.trim().parse().map_err(io::Error::other)?;
        } else if let Some((_, token)) = line.split_once(": Bearer ") {
            bearer = Some(token.to_owned());
        }
    }
    tokio::io::copy(&mut stream.take(length), &mut tokio::io::sink()).await.map(|_| bearer)
}
