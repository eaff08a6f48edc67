//! Which URL a call goes to.

use http::Uri;
use http::uri::Scheme;
use krmgen_definition::Endpoint;
use krmgen_kind::ResourceName;

use super::Error;

/// Reads a URL that has a scheme, a host, perhaps a port, and nothing else.
pub(super) fn parse_url(text: &str) -> Result<Uri, Error> {
    let is_bare = |url: &Uri| {
        let (Some(scheme @ ("http" | "https")), Some(host)) = (url.scheme_str(), url.host()) else { return false };
        let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
        !host.is_empty() && text.strip_suffix('/').unwrap_or(text) == format!("{scheme}://{host}{port}")
    };
    text.parse().ok().filter(is_bare).ok_or(Error::EndpointUrl)
}

pub(super) fn is_plain_text(url: &Uri) -> bool {
    url.scheme() != Some(&Scheme::HTTPS)
}

/// The service's own URL for the resource `scope`. It is always https.
pub(super) fn url_for(endpoint: &Endpoint, scope: Option<&ResourceName>) -> Result<Uri, Error> {
    let host = host_for(endpoint, scope)?.ok_or(Error::NoHost)?;
    parse_url(&format!("https://{host}")).map_err(|_| Error::Host { host })
}

/// The service's own host for the resource `scope`, if it has one.
pub(super) fn host_for(endpoint: &Endpoint, scope: Option<&ResourceName>) -> Result<Option<String>, Error> {
    let regional = endpoint.regional.as_deref().zip(scope);
    let regional = regional.map(|(template, name)| fill(template, name, &endpoint.regional_except)).transpose()?;
    Ok(regional.flatten().or_else(|| endpoint.host.clone()))
}

/// None if the name lacks a variable of the template, or is in a place that has no host of its own.
fn fill(template: &str, name: &ResourceName, except: &[String]) -> Result<Option<String>, Error> {
    let mut pieces = template.split('{');
    let mut host = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (variable, rest) = piece.split_once('}').ok_or_else(|| Error::Host { host: template.to_owned() })?;
        let has_host = |value: &&str| *value != "global" && !except.iter().any(|place| place == value);
        let (variable, cut) = variable.strip_suffix(Endpoint::REGION).map_or((variable, false), |it| (it, true));
        let value = name.get(variable).map(|value| if cut { region_of(value) } else { value });
        let Some(value) = value.filter(has_host) else { return Ok(None) };
        if !is_dns_label(value) {
            return Err(Error::HostLabel { variable: variable.to_owned(), value: value.to_owned() });
        }
        host.extend([value, rest]);
    }
    Ok(Some(host))
}

/// A zone is its region, a dash and one letter.
fn region_of(place: &str) -> &str {
    let is_letter = |text: &str| matches!(text.as_bytes(), [b'a'..=b'z']);
    place.rsplit_once('-').filter(|(_, last)| is_letter(last)).map_or(place, |(region, _)| region)
}

fn is_dns_label(text: &str) -> bool {
    (1..=63).contains(&text.len())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
        && !text.starts_with('-')
        && !text.ends_with('-')
}

#[cfg(test)]
mod tests {
    use krmgen_kind::NamePattern;

    use super::*;

    fn url(pattern: &str, value: &str) -> Result<String, Error> {
        let endpoint = Endpoint {
            host: Some("library.example.com".into()),
            regional: Some("{location}-library.example.com:8443".into()),
            regional_except: vec!["home".into()],
            ..Endpoint::default()
        };
        let name = pattern.parse::<NamePattern>().unwrap().format(|_| Some(value)).unwrap();
        url_for(&endpoint, Some(&name)).map(|url| url.to_string())
    }

    #[test]
    fn a_regional_host_takes_its_variables_from_the_name() {
        assert_eq!(url("locations/{location}", "eu-west1").unwrap(), "https://eu-west1-library.example.com:8443/");
    }

    #[test]
    fn a_zone_can_be_served_by_its_region() {
        let endpoint = Endpoint { regional: Some("{location:region}.example.com".into()), ..Endpoint::default() };
        for place in ["eu-west1-b", "eu-west1"] {
            let name = "locations/{location}".parse::<NamePattern>().unwrap().format(|_| Some(place)).unwrap();
            assert_eq!(host_for(&endpoint, Some(&name)).unwrap().as_deref(), Some("eu-west1.example.com"));
        }
    }

    #[test]
    fn a_name_with_no_region_uses_the_plain_host() {
        assert_eq!(url("locations/{location}", "global").unwrap(), "https://library.example.com/");
        assert_eq!(url("locations/{location}", "home").unwrap(), "https://library.example.com/");
        assert_eq!(url("shelves/{shelf}", "sf").unwrap(), "https://library.example.com/");
        assert!(matches!(url_for(&Endpoint::default(), None), Err(Error::NoHost)));
    }

    #[test]
    fn a_location_cannot_redirect_a_call() {
        for value in ["other.example.org:443", "a.b", "-a", "a-", "a_b", "é", &"a".repeat(64)] {
            assert!(matches!(url("locations/{location}", value), Err(Error::HostLabel { .. })), "{value}");
        }
    }

    #[test]
    fn an_endpoint_is_a_scheme_a_host_and_a_port() {
        for good in ["http://127.0.0.1:80", "https://example.com/", "https://[::1]:8443"] {
            assert!(parse_url(good).is_ok(), "{good}");
        }
        for bad in ["example.com:443", "ftp://a", "https://u:p@a", "https://a/v1", "https://a?b", "https://a:x", ""] {
            assert!(parse_url(bad).is_err(), "{bad}");
        }
    }
}
