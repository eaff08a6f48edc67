//! The flags that say where the services are and who is calling.

use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use krmgen_definition::Transport;

use super::Error;

/// How to reach the services.
// It has no `Debug`, and clap does not check `endpoint` or `header`: both would show a secret put there by mistake.
#[derive(Clone, Default, clap::Args)]
pub struct ConnectionArgs {
    /// Send every call, or those of one service, to this http:// or https:// URL in place of the service's own host
    #[arg(long, value_name = "[SERVICE=]URL")]
    pub endpoint: Vec<String>,
    /// Make every call this way, in place of each service's own
    #[arg(long, value_name = "grpc|rest", value_parser = transport)]
    pub transport: Option<Transport>,
    /// The bearer token for every service, or for one: google, token-file:PATH, oauth2 or none [default: google for
    /// Google's APIs at Google's hosts, else none]
    #[arg(long, value_name = "[SERVICE=]SOURCE")]
    pub credentials: Vec<String>,
    /// Send this header to every service, or to one, with the value that the file holds at the time
    #[arg(long, value_name = "[SERVICE:]NAME=@FILE")]
    pub header: Vec<String>,
    /// Present this PEM certificate chain in mutual TLS
    #[arg(long, value_name = "FILE", requires = "client_key")]
    pub client_cert: Option<PathBuf>,
    /// The PEM key of --client-cert
    #[arg(long, value_name = "FILE", requires = "client_cert")]
    pub client_key: Option<PathBuf>,
    #[command(flatten)]
    pub oauth2: OAuth2Args,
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

/// The client that `--credentials oauth2` gets its tokens as.
#[derive(Clone, Default, PartialEq, Eq, clap::Args)]
pub struct OAuth2Args {
    /// The https:// URL that issues the tokens of --credentials oauth2
    #[arg(long = "oauth2-token-url", value_name = "URL")]
    pub token_url: Option<String>,
    /// The client that asks for them
    #[arg(long = "oauth2-client-id", value_name = "ID")]
    pub client_id: Option<String>,
    /// The file that holds that client's secret
    #[arg(long = "oauth2-client-secret-file", value_name = "FILE")]
    pub client_secret_file: Option<PathBuf>,
    /// A scope to ask for; repeat it for more
    #[arg(long = "oauth2-scope", value_name = "SCOPE")]
    pub scopes: Vec<String>,
    /// The audience to ask for
    #[arg(long = "oauth2-audience", value_name = "AUDIENCE")]
    pub audience: Option<String>,
    /// Where the client's id and secret go [default: basic]
    #[arg(long = "oauth2-client-auth", value_enum, value_name = "HOW")]
    pub client_auth: Option<ClientAuth>,
}

/// How an OAuth2 client proves itself to the token endpoint.
#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum ClientAuth {
    /// In the Authorization header
    #[default]
    Basic,
    /// In the body of the request
    Post,
}

/// Where the bearer token comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CredentialSource {
    /// Google's application default credentials.
    Google,
    /// A file that holds the token. It is read for each call, so that it can rotate.
    TokenFile(PathBuf),
    /// The client credentials grant, as [`OAuth2Args`] says.
    OAuth2,
    None,
}

impl FromStr for CredentialSource {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match (text, text.strip_prefix("token-file:")) {
            ("google", _) => Ok(Self::Google),
            ("oauth2", _) => Ok(Self::OAuth2),
            ("none", _) => Ok(Self::None),
            (_, Some(path)) if !path.is_empty() => Ok(Self::TokenFile(path.into())),
            _ => Err(Error::CredentialSource),
        }
    }
}

fn transport(text: &str) -> Result<Transport, &'static str> {
    serde_json::from_value(text.into()).map_err(|_| "expected grpc or rest")
}

fn positive_duration(text: &str) -> Result<Duration, &'static str> {
    crate::duration::parse(text).filter(|duration| !duration.is_zero()).ok_or("expected a duration such as 30s or 2m")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credential_sources_parse() {
        assert_eq!("token-file:/run/a:b".parse().ok(), Some(CredentialSource::TokenFile("/run/a:b".into())));
        assert_eq!("none".parse().ok(), Some(CredentialSource::None));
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
