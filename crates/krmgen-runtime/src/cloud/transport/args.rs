//! The flags that say where the services are and who is calling.

use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use krmgen_definition::Transport;

/// How to reach the services.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct ConnectionArgs {
    /// Send every call to this http:// or https:// URL, in place of each service's own host
    #[arg(long, value_name = "URL")]
    pub endpoint: Option<String>,
    /// Make every call this way, in place of each service's own
    #[arg(long, value_name = "grpc|rest", value_parser = transport)]
    pub transport: Option<Transport>,
    /// Who is calling [default: google, or none for an http:// endpoint]
    #[arg(long, value_name = "google|token-file:PATH|none")]
    pub credentials: Option<CredentialSource>,
    /// Trust the PEM certificates in this file, in place of the system's
    #[arg(long, value_name = "FILE")]
    pub ca_file: Option<PathBuf>,
    /// Act as this service account, on the strength of the Google credentials
    #[arg(long, value_name = "EMAIL")]
    pub impersonate_service_account: Option<String>,
    /// The project that is charged for the calls
    #[arg(long, value_name = "PROJECT")]
    pub quota_project: Option<String>,
    /// How long one call may take, such as 30s or 2m [default: 1m]
    #[arg(long, value_name = "DURATION", value_parser = positive_duration)]
    pub call_timeout: Option<Duration>,
}

/// Where the bearer token comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CredentialSource {
    /// Google's application default credentials.
    Google,
    /// A file that holds the token. It is read for each call, so that it can rotate.
    TokenFile(PathBuf),
    None,
}

impl FromStr for CredentialSource {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match (text, text.strip_prefix("token-file:")) {
            ("google", _) => Ok(Self::Google),
            ("none", _) => Ok(Self::None),
            (_, Some(path)) if !path.is_empty() => Ok(Self::TokenFile(path.into())),
            _ => Err("expected google, token-file:PATH or none"),
        }
    }
}

fn transport(text: &str) -> Result<Transport, &'static str> {
    serde_json::from_value(text.into()).map_err(|_| "expected grpc or rest")
}

fn positive_duration(text: &str) -> Result<Duration, &'static str> {
    let parsed = text.parse::<kube::core::Duration>().ok().filter(|duration| !duration.is_negative());
    parsed.map(Duration::from).filter(|duration| !duration.is_zero()).ok_or("expected a duration such as 30s or 2m")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credential_sources_parse() {
        assert_eq!("token-file:/run/a:b".parse(), Ok(CredentialSource::TokenFile("/run/a:b".into())));
        assert_eq!("none".parse(), Ok(CredentialSource::None));
        assert!("token-file:".parse::<CredentialSource>().is_err());
    }

    #[test]
    fn a_timeout_is_positive_and_has_a_unit() {
        assert_eq!(positive_duration("1m30s"), Ok(Duration::from_secs(90)));
        for text in ["0s", "-1s", "30", "soon"] {
            assert!(positive_duration(text).is_err(), "{text}");
        }
    }
}
