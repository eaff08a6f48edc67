//! Tokens from OAuth2's client credentials grant (RFC 6749, section 4.4).

use std::path::PathBuf;
use std::time::{Duration, Instant};

use http::header::{ACCEPT, CONTENT_TYPE};
use http::{HeaderValue, StatusCode, Uri};
use krmgen_kind::call::{CallError, Code};
use reqwest::Url;
use serde_json::Value as Json;
use tokio::sync::Mutex;

use super::files;
use crate::cloud::transport::pool::Connections;
use crate::cloud::transport::rest::read_body;
use crate::cloud::transport::status::unreachable;
use crate::cloud::transport::{ClientAuth, Error, OAuth2Args};

/// Calls wait for the token, so this is well under their own deadline.
const TIMEOUT: Duration = Duration::from_secs(10);
/// How long a token that still holds is used from one try to replace it to the next. It outlasts [`TIMEOUT`].
const RETRY_AFTER: Duration = Duration::from_secs(30);
const UNSTATED_LIFETIME: Duration = Duration::from_mins(5);
const LONGEST_LIFETIME: Duration = Duration::from_hours(24);
/// The errors of section 5.2. Nothing else of a reply is shown, since it may echo the secret.
const ERRORS: [&str; 6] = [
    "invalid_request",
    "invalid_client",
    "invalid_grant",
    "unauthorized_client",
    "unsupported_grant_type",
    "invalid_scope",
];

/// One client, and its token.
pub(super) struct OAuth2 {
    url: Url,
    /// The URL without its query, for errors.
    shown: Uri,
    client_id: String,
    secret_file: PathBuf,
    client_auth: ClientAuth,
    /// The members of the form, but for the client's id and secret.
    form: Vec<(&'static str, String)>,
    /// Held during a request, so that all calls share one.
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    token: Option<Token>,
    /// How the last request failed, and when.
    failure: Option<(CallError, Instant)>,
}

struct Token {
    header: HeaderValue,
    /// The secret at the last request. Another one calls for a new token.
    secret: Option<String>,
    renew_at: Instant,
    expires_at: Instant,
}

impl OAuth2 {
    pub(super) fn new(args: &OAuth2Args) -> Result<Self, Error> {
        let OAuth2Args { token_url: Some(url), client_id: Some(client_id), client_secret_file: Some(file), .. } = args
        else {
            return Err(Error::OAuth2Incomplete);
        };
        let is_safe = |url: &Url| url.scheme() == "https" && url.username().is_empty() && url.password().is_none();
        let url = Url::parse(url).ok().filter(is_safe).ok_or(Error::TokenUrl)?;
        let shown = (url.origin().ascii_serialization() + url.path()).parse().map_err(|_| Error::TokenUrl)?;
        let mut form = vec![("grant_type", "client_credentials".to_owned())];
        form.extend((!args.scopes.is_empty()).then(|| ("scope", args.scopes.join(" "))));
        form.extend(args.audience.clone().map(|audience| ("audience", audience)));
        let (client_id, secret_file, client_auth) =
            (client_id.clone(), file.clone(), args.client_auth.unwrap_or_default());
        Ok(Self { url, shown, client_id, secret_file, client_auth, form, state: Mutex::default() })
    }

    /// The value of `authorization`.
    pub(super) async fn header(&self, connections: &Connections) -> Result<HeaderValue, CallError> {
        let asked = Instant::now();
        let mut state = self.state.lock().await;
        let secret = self.secret().await;
        let is_fresh =
            |token: &&Token| Instant::now() < token.renew_at && token.secret.as_ref() == secret.as_ref().ok();
        if let Some(token) = state.token.as_ref().filter(is_fresh) {
            return Ok(token.header.clone());
        }
        // The calls that waited for a request share its failure too.
        if let Some((error, _)) = state.failure.as_ref().filter(|(_, at)| *at > asked) {
            return Err(error.clone());
        }
        // Put off first, since the call's deadline may cut the request short.
        if let Some(token) = &mut state.token {
            token.secret = secret.clone().ok();
            token.renew_at = token.expires_at.min(Instant::now() + RETRY_AFTER);
        }
        let error = match async { self.request(secret?, connections).await }.await {
            Ok(token) => return Ok(state.token.insert(token).header.clone()),
            Err(error) => CallError::new(error.code, format!("cannot get an OAuth2 token: {}", error.message)),
        };
        if let Some(token) = state.token.as_ref().filter(|token| Instant::now() < token.expires_at) {
            tracing::warn!("using the last token until it expires: {}", error.message);
            return Ok(token.header.clone());
        }
        state.failure = Some((error.clone(), Instant::now()));
        Err(error)
    }

    /// Forgets the token that a service has rejected, unless another call has replaced it already.
    pub(super) async fn rejected(&self, sent: Option<&HeaderValue>) {
        self.state.lock().await.token.take_if(|token| Some(&token.header) == sent);
    }

    async fn secret(&self) -> Result<String, CallError> {
        let cause = match files::read(&self.secret_file).await {
            Ok(secret) if !secret.is_empty() => return Ok(secret),
            Ok(_) => "it is empty".to_owned(),
            Err(cause) => cause.to_string(),
        };
        let message = format!("cannot read {}: {cause}; put the client's secret there", self.secret_file.display());
        Err(CallError::new(Code::Unauthenticated, message))
    }

    async fn request(&self, secret: String, connections: &Connections) -> Result<Token, CallError> {
        let client = connections.rest.client(&connections.tls).map_err(|cause| unreachable(&self.shown, &cause))?;
        let request = client.post(self.url.clone()).timeout(TIMEOUT).header(ACCEPT, "application/json");
        let mut request = request.header(CONTENT_TYPE, "application/x-www-form-urlencoded");
        let mut form = self.form.clone();
        match self.client_auth {
            ClientAuth::Basic => {
                let encoded = |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
                request = request.basic_auth(encoded(&self.client_id), Some(encoded(&secret)));
            }
            ClientAuth::Post => form.extend([("client_id", self.client_id.clone()), ("client_secret", secret.clone())]),
        }
        let body = form_urlencoded::Serializer::new(String::new()).extend_pairs(form).finish();

        let started = Instant::now();
        let sent = request.body(body).send().await;
        let mut response = sent.map_err(|cause| unreachable(&self.shown, &cause.without_url()))?;
        let reply = serde_json::from_slice(&read_body(&self.shown, &mut response).await?).unwrap_or_default();
        let (header, lifetime) = read_reply(&self.shown, response.status(), &reply)?;
        Ok(Token { header, secret: Some(secret), renew_at: started + lifetime * 3 / 4, expires_at: started + lifetime })
    }
}

/// The header and its lifetime.
fn read_reply(url: &Uri, status: StatusCode, reply: &Json) -> Result<(HeaderValue, Duration), CallError> {
    if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS {
        return Err(CallError::new(Code::Unavailable, format!("{url} answered HTTP {status}")));
    }
    if !status.is_success() {
        let error = ERRORS.iter().find(|error| reply["error"] == **error).map(|error| format!(" ({error})"));
        let remedy = "check the client's id and secret, and the other --oauth2 flags";
        let message = format!("{url} answered HTTP {status}{}; {remedy}", error.unwrap_or_default());
        return Err(CallError::new(Code::Unauthenticated, message));
    }
    let is_bearer = reply["token_type"].as_str().is_none_or(|kind| kind.eq_ignore_ascii_case("bearer"));
    let header = reply["access_token"].as_str().filter(|_| is_bearer).and_then(files::bearer).ok_or_else(|| {
        CallError::new(
            Code::Unauthenticated,
            format!("the reply of {url} has no bearer token; check --oauth2-token-url"),
        )
    })?;
    // Some servers give the number as a string.
    let seconds = reply["expires_in"].as_f64().or_else(|| reply["expires_in"].as_str()?.parse().ok());
    let lifetime = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    Ok((header, lifetime.unwrap_or(UNSTATED_LIFETIME).min(LONGEST_LIFETIME)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(status: u16, reply: &Json) -> Result<(HeaderValue, Duration), CallError> {
        read_reply(&Uri::from_static("https://example.com/token"), status.try_into().unwrap(), reply)
    }

    #[test]
    fn any_lifetime_can_be_read() {
        let cases = [(json!(60), 60), (json!("60"), 60), (json!(null), 300), (json!(-1), 300), (json!(1e18), 86400)];
        for (stated, seconds) in cases {
            let (header, lifetime) = read(200, &json!({"access_token": "t", "expires_in": stated})).unwrap();
            assert_eq!((header.to_str().unwrap(), lifetime.as_secs()), ("Bearer t", seconds));
            assert!(header.is_sensitive());
        }
    }

    #[test]
    fn a_reply_that_is_no_token_is_not_shown() {
        let cases = [
            (401, json!({"error": "invalid_client", "error_description": "hush"}), "401 Unauthorized (invalid_client)"),
            (400, json!({"error": "hush"}), "400 Bad Request;"),
            (503, json!("hush"), "UNAVAILABLE"),
            (200, json!({"access_token": "hush\nhush"}), "no bearer token"),
            (200, json!({"access_token": "hush", "token_type": "mac"}), "no bearer token"),
        ];
        for (status, reply, cause) in cases {
            let error = read(status, &reply).unwrap_err().to_string();
            assert!(error.contains(cause) && !error.contains("hush"), "{error}");
        }
    }
}
