//! Where a call goes, and which service's flags hold for it.

use std::collections::{BTreeSet, HashMap};

use http::{HeaderValue, Uri};
use krmgen_definition::{Endpoint, Transport};
use krmgen_kind::ResourceName;
use krmgen_kind::call::{CallError, Code};

use super::args::CredentialSource;
use super::credentials::{Audience, is_google_host};
use super::per_service::{PerService, split_service};
use super::{ConnectionArgs, Error, host};

/// Where one call goes.
#[derive(Clone)]
pub(super) struct Place<'a> {
    pub url: Uri,
    /// The service's own host, where `url` has taken its place.
    pub own_host: Option<HeaderValue>,
    pub audience: Audience<'a>,
}

/// What the flags say of each service's place.
pub(super) struct Places {
    urls: PerService<Uri>,
    /// The services that any flag names.
    named: BTreeSet<String>,
    /// Those of them that have a host. A policy or a method of another API is known by its host alone.
    by_host: HashMap<String, String>,
}

impl Places {
    pub(super) fn new(args: &ConnectionArgs, built_in: impl FnOnce() -> Vec<Endpoint>) -> Result<Self, Error> {
        let urls = PerService::parse("--endpoint", &args.endpoint, host::parse_url)?;
        // A malformed value may be a secret, so no part of it is reported as a service.
        PerService::parse("--credentials", &args.credentials, str::parse::<CredentialSource>)?;
        let headers: Vec<_> = args.header.iter().filter(|text| text.contains("=@")).cloned().collect();
        let flags = [
            ("--endpoint", &args.endpoint, '='),
            ("--credentials", &args.credentials, '='),
            ("--header", &headers, ':'),
        ];
        let mentions = flags.into_iter().flat_map(|(flag, texts, separator)| {
            texts.iter().filter_map(move |text| Some((flag, split_service(text, separator).0?.to_owned())))
        });
        let mentions: Vec<_> = mentions.collect();
        let built_in = if mentions.is_empty() { Vec::new() } else { built_in() };
        let known: BTreeSet<_> = built_in.iter().filter_map(|endpoint| endpoint.service.as_deref()).collect();
        if let Some((flag, service)) = mentions.iter().find(|(_, service)| !known.contains(service.as_str())) {
            return Err(Error::UnknownService {
                flag,
                service: service.clone(),
                known: Vec::from_iter(known).join(", "),
            });
        }
        let named: BTreeSet<_> = mentions.into_iter().map(|(_, service)| service).collect();
        let hosts = built_in.into_iter().filter_map(|endpoint| endpoint.host.zip(endpoint.service));
        Ok(Self { urls, by_host: hosts.filter(|(_, service)| named.contains(service)).collect(), named })
    }

    /// One for each named service and one for the rest, to check the flags by. Any may be Google's, unless it is moved.
    pub(super) fn audiences(&self) -> Vec<Audience<'_>> {
        let audience = |service| {
            let url = self.urls.get(service);
            Audience {
                service,
                is_plain_text: url.is_some_and(host::is_plain_text),
                is_google: url.is_none_or(is_google),
            }
        };
        self.named.iter().map(|service| Some(service.as_str())).chain([None]).map(audience).collect()
    }

    /// The place of a kind's own methods. `scope` picks the regional host.
    pub(super) fn of_kind<'a>(
        &'a self,
        endpoint: &'a Endpoint,
        scope: Option<&ResourceName>,
        transport: Transport,
    ) -> Result<Place<'a>, Error> {
        let service = endpoint.service.as_deref().or_else(|| self.service_at(endpoint.host.as_ref()?));
        let (url, own_host) = match (self.urls.get(service).cloned(), transport) {
            (None, _) => (host::url_for(endpoint, scope)?, None),
            (Some(url), Transport::Grpc) => (url, None),
            (Some(url), Transport::Rest) => (url, host::host_for(endpoint, scope)?.and_then(|host| host.parse().ok())),
        };
        Ok(Place { audience: audience(endpoint, service, &url), url, own_host })
    }

    /// The place of a method that belongs to the API at `host`. The flags for the kind's own service do not hold there.
    pub(super) fn of_method(&self, of_kind: &Endpoint, host: &str) -> Result<Place<'_>, CallError> {
        let service = self.service_at(host);
        let (url, own_host) = match (self.urls.get(service), host::parse_url(&format!("https://{host}"))) {
            (Some(url), _) => (url.clone(), host.parse().ok()),
            (None, Ok(url)) => (url, None),
            (None, Err(_)) => return Err(CallError::new(Code::Internal, format!("`{host}` is not a host"))),
        };
        Ok(Place { audience: audience(of_kind, service, &url), url, own_host })
    }

    fn service_at(&self, host: &str) -> Option<&str> {
        self.by_host.get(host).map(String::as_str)
    }
}

fn audience<'a>(of_kind: &Endpoint, service: Option<&'a str>, url: &Uri) -> Audience<'a> {
    // A variable of a regional host may hold a colon, which is not that of a port.
    let mut own_hosts = of_kind.host.iter().chain(&of_kind.regional).filter_map(|host| host.rsplit('}').next());
    let is_google = is_google(url) && own_hosts.any(is_google_host);
    Audience { service, is_plain_text: host::is_plain_text(url), is_google }
}

fn is_google(url: &Uri) -> bool {
    !host::is_plain_text(url) && url.host().is_some_and(is_google_host)
}
