//! The headers that say who is calling.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use google_cloud_auth::build_errors::Error as BuildError;
use google_cloud_auth::credentials::{self as google, CacheableResource};
use http::header::AUTHORIZATION;
use http::{Extensions, HeaderMap, HeaderName, HeaderValue};
use krmgen_kind::call::{CallError, Code};

use super::status::causes;
use super::{ConnectionArgs, CredentialSource, Error};

pub(super) const QUOTA_PROJECT_HEADER: HeaderName = HeaderName::from_static("x-goog-user-project");

/// What the library says of a lasting error. It would mislead, since the next call builds new credentials.
const GIVING_UP: [&str; 2] =
    [" Subsequent calls with this credential will also fail.", " and future attempts will not succeed"];

const GOOGLE_REMEDY: &str = "point GOOGLE_APPLICATION_CREDENTIALS at a valid key file, or unset it and use Workload \
                             Identity or `gcloud auth application-default login`, or pass other --credentials";

pub(super) enum Credentials {
    None,
    TokenFile(PathBuf),
    Google(Google),
}

impl Credentials {
    pub(super) fn new(args: &ConnectionArgs, plain_text: bool) -> Result<Self, Error> {
        let impersonate = args.impersonate_service_account.clone();
        let default = if plain_text { CredentialSource::None } else { CredentialSource::Google };
        match args.credentials.clone().unwrap_or(default) {
            CredentialSource::Google | CredentialSource::TokenFile(_) if plain_text => Err(Error::PlainTextCredentials),
            CredentialSource::Google => Ok(Self::Google(Google { impersonate, current: Mutex::default() })),
            _ if impersonate.is_some() => Err(Error::ImpersonationWithoutGoogle),
            CredentialSource::TokenFile(path) => Ok(Self::TokenFile(path)),
            CredentialSource::None => Ok(Self::None),
        }
    }

    pub(super) async fn headers(&self) -> Result<HeaderMap, CallError> {
        let headers = match self {
            Self::None => Ok(HeaderMap::new()),
            Self::TokenFile(path) => bearer(path).await,
            Self::Google(google) => google.headers().await.map_err(|cause| {
                let cause = cause.split_whitespace().collect::<Vec<_>>().join(" ");
                format!("cannot get Google credentials: {}; {GOOGLE_REMEDY}", cause.trim_end_matches('.'))
            }),
        };
        headers.map_err(|message| CallError::new(Code::Unauthenticated, message))
    }

    /// Called when a service rejects the token: its key may have been replaced since it was loaded.
    pub(super) fn rejected(&self) {
        if let Self::Google(google) = self {
            google.discard();
        }
    }
}

async fn bearer(path: &Path) -> Result<HeaderMap, String> {
    let file = path.display();
    let text = tokio::fs::read_to_string(path).await;
    let text = text.map_err(|cause| {
        format!("cannot read the token file {file}: {cause}; put a token there, or pass other --credentials")
    })?;
    let token = text.trim();
    let mut value = HeaderValue::try_from(format!("Bearer {token}"))
        .ok()
        .filter(|_| !token.is_empty() && token.chars().all(|c| c.is_ascii_graphic()))
        .ok_or_else(|| format!("the token file {file} must hold one token and nothing else"))?;
    value.set_sensitive(true);
    Ok(HeaderMap::from_iter([(AUTHORIZATION, value)]))
}

/// Application default credentials, built on first use: merely building them can call the metadata server.
pub(super) struct Google {
    pub(super) impersonate: Option<String>,
    current: Mutex<Option<Built>>,
}

#[derive(Clone)]
struct Built {
    own: google::Credentials,
    impersonated: Option<google::Credentials>,
}

impl Google {
    async fn headers(&self) -> Result<HeaderMap, String> {
        let Built { own, impersonated } = self.current().map_err(|error| causes(&error))?;
        let mut own = self.headers_of(&own).await?;
        let Some(impersonated) = impersonated else { return Ok(own) };
        let mut headers = self.headers_of(&impersonated).await?;
        // The library drops the quota project of the credentials that impersonate.
        headers.extend(own.remove(QUOTA_PROJECT_HEADER).map(|project| (QUOTA_PROJECT_HEADER, project)));
        Ok(headers)
    }

    async fn headers_of(&self, credentials: &google::Credentials) -> Result<HeaderMap, String> {
        match credentials.headers(Extensions::new()).await {
            Ok(CacheableResource::New { data, .. }) => Ok(data),
            Ok(CacheableResource::NotModified) => Err("the library returned no token".to_owned()),
            Err(error) => {
                // The library retries after a transient error, and gives up for good after any other.
                if !error.is_transient() {
                    self.discard();
                }
                Err(GIVING_UP.iter().fold(causes(&error), |text, phrase| text.replace(phrase, "")))
            }
        }
    }

    fn current(&self) -> Result<Built, BuildError> {
        let mut current = self.current.lock().unwrap_or_else(PoisonError::into_inner);
        match &*current {
            Some(credentials) => Ok(credentials.clone()),
            None => Ok(current.insert(self.build()?).clone()),
        }
    }

    /// With `GOOGLE_APPLICATION_CREDENTIALS` set, the library uses that file or fails: it looks nowhere else.
    fn build(&self) -> Result<Built, BuildError> {
        let own = google::Builder::default().build()?;
        let impersonate = |account| {
            google::impersonated::Builder::from_source_credentials(own.clone()).with_target_principal(account).build()
        };
        let impersonated = self.impersonate.as_ref().map(impersonate).transpose()?;
        Ok(Built { own, impersonated })
    }

    fn discard(&self) {
        self.current.lock().unwrap_or_else(PoisonError::into_inner).take();
    }
}
