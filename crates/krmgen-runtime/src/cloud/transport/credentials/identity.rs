//! The credentials of the manager or of a tenant, and the choice among them for a call.

use std::path::Path;
use std::sync::Arc;

use http::header::AUTHORIZATION;
use http::{HeaderMap, HeaderName};
use krmgen_kind::call::{CallError, Code};

use super::files::{self, HeaderFiles};
use super::google::Google;
use super::oauth2::OAuth2;
use crate::cloud::transport::args::CredentialSource as Source;
use crate::cloud::transport::per_service::PerService;
use crate::cloud::transport::pool::{Connections, Pool, TlsFiles};
use crate::cloud::transport::{ConnectionArgs, Error, OAuth2Args, headers};
use crate::policy::Tenant;

/// Who would receive the credentials of a call.
#[derive(Clone, Copy)]
pub struct Audience<'a> {
    pub service: Option<&'a str>,
    pub is_plain_text: bool,
    /// Whether the kind is one of Google's, and the call goes to one of Google's hosts too.
    pub is_google: bool,
}

/// All the credentials of one caller.
pub struct Identity {
    sources: PerService<Source>,
    header_files: HeaderFiles,
    google: Google,
    oauth2: Option<OAuth2>,
    pool: Arc<Pool>,
    is_tenant: bool,
}

/// What goes with one call, beside any client certificate.
pub struct Choice<'a> {
    pub source: &'a Source,
    pub header_files: Vec<(&'a HeaderName, &'a Path)>,
}

impl Identity {
    /// Fails unless the flags can be obeyed for each of the `audiences`.
    pub fn of_manager(args: &ConnectionArgs, audiences: &[Audience<'_>]) -> Result<Self, Error> {
        let client = args.client_cert.clone().zip(args.client_key.clone());
        if audiences.iter().all(|audience| audience.is_plain_text) {
            if args.ca_file.is_some() {
                return Err(Error::PlainTextCaFile);
            }
            if client.is_some() {
                return Err(Error::PlainTextCredentials);
            }
        }
        let sources = PerService::parse("--credentials", &args.credentials, str::parse)?;
        let uses_oauth2 = sources.values().any(|source| *source == Source::OAuth2);
        if !uses_oauth2 && args.oauth2 != OAuth2Args::default() {
            return Err(Error::OAuth2Unused);
        }
        let identity = Self {
            sources,
            header_files: files::header_files(&args.header)?,
            google: Google::new(args.impersonate_service_account.clone()),
            oauth2: uses_oauth2.then(|| OAuth2::new(&args.oauth2)).transpose()?,
            pool: Arc::new(Pool::new(TlsFiles { authorities: args.ca_file.clone(), client })?),
            is_tenant: false,
        };
        audiences.iter().try_for_each(|audience| identity.choose(*audience).map(drop))?;
        identity.check_impersonation(audiences)?;
        Ok(identity)
    }

    /// It has none of the manager's tokens, headers or certificate: a service might go by any of those.
    pub fn of_tenant(&self, tenant: &Tenant, audiences: &[Audience<'_>]) -> Result<Self, Error> {
        let sources = match (&tenant.token_file, &tenant.service_account) {
            (Some(path), _) => PerService::all(Source::TokenFile(path.clone())),
            (None, Some(_)) => self.sources.map(|it| if *it == Source::Google { Source::Google } else { Source::None }),
            (None, None) => PerService::all(Source::None),
        };
        let header_files =
            tenant.header_files.iter().map(|(name, path)| Ok((headers::name(name)?, PerService::all(path.clone()))));
        let client = tenant.client_cert.clone().zip(tenant.client_key.clone());
        let files = TlsFiles { authorities: self.pool.files.authorities.clone(), client };
        let identity = Self {
            sources,
            header_files: header_files.collect::<Result<_, Error>>()?,
            google: Google::new(tenant.service_account.clone()),
            oauth2: None,
            pool: if files == self.pool.files { Arc::clone(&self.pool) } else { Arc::new(Pool::new(files)?) },
            is_tenant: true,
        };
        identity.check_impersonation(audiences)?;
        // A tenant need not use every service, so one that it can call is enough.
        let outcomes = audiences.iter().map(|audience| identity.choose(*audience).map(drop));
        outcomes.reduce(Result::or).unwrap_or(Ok(()))?;
        Ok(identity)
    }

    fn check_impersonation(&self, audiences: &[Audience<'_>]) -> Result<(), Error> {
        let gets_google = |audience: &Audience<'_>| self.choose(*audience).is_ok_and(|it| *it.source == Source::Google);
        if self.google.impersonate.is_some() && !audiences.iter().any(gets_google) {
            return Err(Error::ImpersonationWithoutGoogle);
        }
        Ok(())
    }

    /// Decides, and reads nothing.
    pub fn choose(&self, audience: Audience<'_>) -> Result<Choice<'_>, Error> {
        let all = self.header_files.iter();
        let mut header_files: Vec<_> =
            all.filter_map(|(name, paths)| Some((name, paths.get(audience.service)?.as_path()))).collect();
        let authorizes = |files: &[(&HeaderName, &Path)]| files.iter().any(|(name, _)| **name == AUTHORIZATION);
        let source = match self.sources.get(audience.service) {
            Some(stated) => stated,
            None if audience.is_google && (self.google.impersonate.is_some() || !authorizes(&header_files)) => {
                &Source::Google
            }
            None => &Source::None,
        };
        if self.is_tenant && *source == Source::Google {
            // Its headers are for the services that its service account is not for.
            header_files.clear();
        }
        let (has_token, has_certificate) = (*source != Source::None, self.pool.files.client.is_some());
        if has_token && authorizes(&header_files) {
            return Err(Error::TwoAuthorizations);
        }
        let has_headers = has_token || !header_files.is_empty();
        if audience.is_plain_text && (has_headers || self.is_tenant) {
            return Err(Error::PlainTextCredentials);
        }
        // A call with no credentials may count as the manager's, as it does in a mesh.
        if self.is_tenant && !has_headers && !has_certificate {
            return Err(Error::NoTenantCredentials);
        }
        Ok(Choice { source, header_files })
    }

    /// The connections with TLS, which present its certificate if it has one.
    pub fn connections(&self) -> Arc<Connections> {
        self.pool.current()
    }

    /// The headers of a call. Those that are credentials are marked as sensitive.
    pub async fn headers(&self, audience: Audience<'_>, connections: &Connections) -> Result<HeaderMap, CallError> {
        let failed = |message: String| CallError::new(Code::Unauthenticated, message);
        let Choice { source, header_files } = self.choose(audience).map_err(|error| failed(error.to_string()))?;
        let authorization = |value| HeaderMap::from_iter([(AUTHORIZATION, value)]);
        let mut headers = match (source, &self.oauth2) {
            (Source::Google, _) => self.google.headers().await.map_err(failed)?,
            (Source::TokenFile(path), _) => authorization(files::token(path).await.map_err(failed)?),
            (Source::OAuth2, Some(client)) => authorization(client.header(connections).await?),
            (Source::OAuth2 | Source::None, _) => HeaderMap::new(),
        };
        if let Some(token) = headers.get_mut(AUTHORIZATION) {
            token.set_sensitive(true);
        }
        for (name, path) in header_files {
            headers.insert(name, files::header(name, path).await.map_err(failed)?);
        }
        Ok(headers)
    }

    pub fn uses_oauth2(&self, audience: Audience<'_>) -> bool {
        self.sources.get(audience.service) == Some(&Source::OAuth2)
    }

    /// Called when a service rejects what was `sent`: a token may have been revoked, or a key replaced.
    pub async fn rejected(&self, audience: Audience<'_>, sent: &HeaderMap) {
        match (self.choose(audience).map(|choice| choice.source), &self.oauth2) {
            (Ok(Source::Google), _) => self.google.discard(),
            (Ok(Source::OAuth2), Some(client)) => client.rejected(sent.get(AUTHORIZATION)).await,
            _ => {}
        }
    }

    #[cfg(test)]
    pub fn impersonates(&self) -> Option<&str> {
        self.google.impersonate.as_deref()
    }
}
