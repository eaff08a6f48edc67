//! How the mock is set up, from code or from a command line.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use crate::{Error, Faults};

/// How the mock is set up. The default is plain text on a free loopback port.
#[derive(Clone, Debug)]
pub struct Options {
    /// The address for both gRPC and HTTP. Port 0 takes any free one.
    pub listen: SocketAddr,
    /// Emptied at the start, then given a JSON line for each call.
    pub call_log: Option<PathBuf>,
    /// None for plain text.
    pub tls: Option<Tls>,
    /// A file that holds the bearer token of every call. It is read for each, so it can be rotated.
    pub require_token: Option<PathBuf>,
    /// Headers that every call must have, each with the file that holds its value. Those are read for each call too.
    pub require_headers: Vec<(String, PathBuf)>,
    /// With `tls`: the PEM authorities, one of which must have signed each client's certificate.
    pub client_ca: Option<PathBuf>,
    /// Those to start with.
    pub faults: Faults,
    /// Which of the real services' awkward habits it has.
    pub switches: Switches,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            listen: (Ipv4Addr::LOCALHOST, 0).into(),
            call_log: None,
            tls: None,
            require_token: None,
            require_headers: Vec::new(),
            client_ca: None,
            faults: Faults::default(),
            switches: Switches::default(),
        }
    }
}

/// The PEM files that the mock serves TLS with.
#[derive(Clone, Debug)]
pub struct Tls {
    /// The certificate chain.
    pub cert: PathBuf,
    /// The certificate's private key.
    pub key: PathBuf,
}

/// Makes the mock more awkward, or less.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct Switches {
    /// Answer with unordered lists in another order than they were sent
    #[arg(long)]
    pub reorder_lists: bool,
    /// Answer with project numbers in place of project ids, and accept both
    #[arg(long)]
    pub project_numbers: bool,
    /// Fill no defaults into fields that a create leaves unset
    #[arg(long)]
    pub no_defaults: bool,
}

/// The flags of `krmgen mock`.
#[derive(Clone, Debug, clap::Args)]
pub struct MockArgs {
    /// The IP address and port to serve on, such as 127.0.0.1:8085; port 0 takes any free one
    #[arg(long, value_name = "ADDR")]
    listen: SocketAddr,
    /// Write a JSON line for each call to this file
    #[arg(long, value_name = "FILE")]
    call_log: Option<PathBuf>,
    /// Inject the faults in this YAML file
    #[arg(long, value_name = "FILE")]
    faults: Option<PathBuf>,
    /// Serve TLS with this PEM certificate chain
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The PEM key of --tls-cert
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Refuse clients without a certificate from one of the PEM authorities in this file
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_client_ca: Option<PathBuf>,
    /// Refuse calls whose header NAME is not what this file holds, which is read for each call
    #[arg(long, value_name = "NAME=@FILE", value_parser = header_file)]
    require_header: Vec<(String, PathBuf)>,
    /// Refuse calls without the bearer token in this file, which is read for each call
    #[arg(long, value_name = "FILE")]
    require_token: Option<PathBuf>,
    #[command(flatten)]
    switches: Switches,
}

fn header_file(text: &str) -> Result<(String, PathBuf), &'static str> {
    text.split_once("=@").map(|(name, file)| (name.to_owned(), file.into())).ok_or("expected NAME=@FILE")
}

impl TryFrom<MockArgs> for Options {
    type Error = Error;

    /// Reads the faults file.
    fn try_from(args: MockArgs) -> Result<Self, Error> {
        Ok(Self {
            listen: args.listen,
            call_log: args.call_log,
            tls: args.tls_cert.zip(args.tls_key).map(|(cert, key)| Tls { cert, key }),
            require_token: args.require_token,
            require_headers: args.require_header,
            client_ca: args.tls_client_ca,
            faults: args.faults.map(|path| Faults::read(&path)).transpose()?.unwrap_or_default(),
            switches: args.switches,
        })
    }
}
