//! Google's application default credentials, and the hosts that they go to by default.

use std::sync::{Mutex, PoisonError};

use google_cloud_auth::build_errors::Error as BuildError;
use google_cloud_auth::credentials::{self as google, CacheableResource};
use http::{Extensions, HeaderMap, HeaderName};

use crate::cloud::transport::status::causes;

pub const QUOTA_PROJECT_HEADER: HeaderName = HeaderName::from_static("x-goog-user-project");

/// What the library says of a lasting error. It would mislead, since the next call builds new credentials.
const GIVING_UP: [&str; 2] =
    [" Subsequent calls with this credential will also fail.", " and future attempts will not succeed"];

const GOOGLE_REMEDY: &str = "point GOOGLE_APPLICATION_CREDENTIALS at a valid key file, or unset it and use Workload \
                             Identity or `gcloud auth application-default login`, or pass other --credentials";

/// Whether this `host` or `host:port` is one of Google's APIs. Their private and regional endpoints are too.
pub fn is_google_host(host: &str) -> bool {
    host.split(':').next().is_some_and(|name| name.to_ascii_lowercase().ends_with(".googleapis.com"))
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
    pub(super) fn new(impersonate: Option<String>) -> Self {
        Self { impersonate, current: Mutex::default() }
    }

    pub(super) async fn headers(&self) -> Result<HeaderMap, String> {
        self.fetch().await.map_err(|cause| {
            let cause = cause.split_whitespace().collect::<Vec<_>>().join(" ");
            format!("cannot get Google credentials: {}; {GOOGLE_REMEDY}", cause.trim_end_matches('.'))
        })
    }

    async fn fetch(&self) -> Result<HeaderMap, String> {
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

    pub(super) fn discard(&self) {
        self.current.lock().unwrap_or_else(PoisonError::into_inner).take();
    }
}
