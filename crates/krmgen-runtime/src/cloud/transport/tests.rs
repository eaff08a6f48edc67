//! What the flags decide. Nothing here makes a call or builds credentials.

use clap::Parser;
use serde_json::{Value, json};

use super::args::CredentialSource;
use super::places::Place;
use super::*;

#[derive(Parser)]
struct Command {
    #[command(flatten)]
    connection: ConnectionArgs,
}

fn endpoint(service: &str) -> Endpoint {
    let host = match service {
        "cloud" => "cloud.googleapis.com",
        "library" => "library.example.com",
        _ => "depot.example.com",
    };
    Endpoint { service: Some(service.into()), host: Some(host.into()), ..Endpoint::default() }
}

/// For a project with one service of Google's and two others.
fn clients(flags: &str) -> Result<Clients, Error> {
    let command = Command::parse_from(["manager"].into_iter().chain(flags.split_whitespace()));
    Clients::new(&command.connection, || ["cloud", "library", "depot"].map(endpoint).into())
}

fn tenant(flags: &str, tenant: Value) -> Result<Clients, Error> {
    clients(flags).unwrap().for_tenant(&Arc::new(serde_json::from_value(tenant).unwrap()))
}

/// The host that a call goes to, and what goes with it.
fn describe(clients: &Clients, place: &Place<'_>) -> String {
    let choice = match clients.identity.choose(place.audience) {
        Ok(choice) => choice,
        Err(error) => return format!("{error:?}"),
    };
    let mut words = vec![place.url.host().unwrap().to_owned()];
    words.extend((*choice.source != CredentialSource::None).then(|| format!("{:?}", choice.source)));
    words.extend(choice.header_files.iter().map(|(name, path)| format!("{name}={}", path.display())));
    words.join(" ")
}

fn call_at(clients: &Clients, endpoint: &Endpoint) -> String {
    describe(clients, &clients.shared.places.of_kind(endpoint, None, Transport::Grpc).unwrap())
}

fn call(clients: &Clients, service: &str) -> String {
    call_at(clients, &endpoint(service))
}

#[test]
fn googles_token_goes_by_default_only_from_googles_kinds_to_googles_hosts() {
    let cases = [
        ("", "cloud", "cloud.googleapis.com Google"),
        ("", "library", "library.example.com"),
        ("--endpoint https://private.googleapis.com", "cloud", "private.googleapis.com Google"),
        ("--endpoint cloud=https://cloud-psc.p.googleapis.com:443", "cloud", "cloud-psc.p.googleapis.com Google"),
        ("--endpoint https://private.googleapis.com", "library", "private.googleapis.com"),
        ("--endpoint http://cloud.googleapis.com", "cloud", "cloud.googleapis.com"),
        ("--endpoint https://proxy.example.com", "cloud", "proxy.example.com"),
        ("--endpoint https://cloud.googleapis.com.example.com", "cloud", "cloud.googleapis.com.example.com"),
        ("--endpoint https://notgoogleapis.com", "cloud", "notgoogleapis.com"),
        ("--endpoint https://proxy.example.com --credentials google", "cloud", "proxy.example.com Google"),
        ("--impersonate-service-account a@example.com", "library", "library.example.com"),
        ("--header authorization=@key", "cloud", "cloud.googleapis.com authorization=key"),
    ];
    for (flags, service, expected) in cases {
        assert_eq!(call(&clients(flags).unwrap(), service), expected, "{flags}");
    }
}

#[test]
fn a_regional_host_of_googles_gets_its_token() {
    let clients = clients("").unwrap();
    let regional = Endpoint { regional: Some("{location:region}-cloud.googleapis.com".into()), ..Endpoint::default() };
    let name = "locations/{location}".parse::<krmgen_kind::NamePattern>().unwrap().format(|_| Some("eu-a")).unwrap();
    let place = clients.shared.places.of_kind(&regional, Some(&name), Transport::Grpc).unwrap();
    assert_eq!(describe(&clients, &place), "eu-cloud.googleapis.com Google");
}

#[test]
fn a_flag_for_one_service_wins_there_and_holds_nowhere_else() {
    let flags = "--endpoint library=https://a.example.com --credentials library=token-file:a=b --header x-key=@all \
                 --header library:X-Key=@own";
    let clients = clients(flags).unwrap();
    assert_eq!(call(&clients, "library"), r#"a.example.com TokenFile("a=b") x-key=own"#);
    assert_eq!(call(&clients, "depot"), "depot.example.com x-key=all");
    assert_eq!(call(&clients, "cloud"), "cloud.googleapis.com Google x-key=all");
    // The policy of something that is no kind has only a host.
    assert_eq!(call_at(&clients, &Endpoint { service: None, ..endpoint("library") }), call(&clients, "library"));
}

#[test]
fn a_method_of_another_api_goes_by_the_flags_of_that_api() {
    let clients = clients("--endpoint library=https://a.example.com --credentials library=token-file:t").unwrap();
    let call = |from, host| describe(&clients, &clients.shared.places.of_method(&endpoint(from), host).unwrap());
    assert_eq!(call("cloud", "other.googleapis.com"), "other.googleapis.com Google");
    assert_eq!(call("cloud", "depot.example.com"), "depot.example.com");
    assert_eq!(call("library", "depot.example.com"), "depot.example.com");
    assert_eq!(call("library", "cloud.googleapis.com"), "cloud.googleapis.com");
    assert_eq!(call("depot", "library.example.com"), r#"a.example.com TokenFile("t")"#);
}

const OAUTH2: &str = "--oauth2-client-id id --oauth2-client-secret-file secret --oauth2-token-url";

#[test]
fn credentials_never_go_to_a_plain_text_endpoint() {
    let oauth2 = format!("--credentials oauth2 {OAUTH2} https://127.0.0.1:1");
    for flags in ["--credentials google", "--credentials token-file:t", "--header x-key=@key", &oauth2] {
        for endpoint in ["http://127.0.0.1:1", "library=http://127.0.0.1:1"] {
            let refused = clients(&format!("--endpoint {endpoint} {flags}"));
            assert!(matches!(refused, Err(Error::PlainTextCredentials)), "{endpoint} {flags}");
        }
    }
    let plain = "--endpoint http://127.0.0.1:1";
    let certified = clients(&format!("{plain} --client-cert a --client-key b"));
    assert!(matches!(certified, Err(Error::PlainTextCredentials)));
    assert!(matches!(tenant(plain, json!({"tokenFile": "t"})), Err(Error::PlainTextCredentials)));
    assert_eq!(call(&clients(plain).unwrap(), "cloud"), "127.0.0.1");

    let mixed = tenant("--endpoint library=http://127.0.0.1:1", json!({"tokenFile": "t"})).unwrap();
    assert_eq!(call(&mixed, "library"), "PlainTextCredentials");
}

#[test]
fn settings_that_cannot_work_are_refused_at_once_and_show_no_secret() {
    let cases = [
        ("--endpoint libary=https://a", r#""libary", which is not built in; the services are cloud, depot, library"#),
        ("--credentials libary=none", "--credentials names the service"),
        ("--header libary:x-key=@key", "--header names the service"),
        ("--endpoint https://a --endpoint https://b", "--endpoint is given twice for all services"),
        ("--endpoint library=https://me:hush@a", "--endpoint must be"),
        ("--credentials hush", "--credentials must be"),
        ("--credentials hush==", "--credentials must be"),
        ("--header x-key=hush", "put the value in a file"),
        ("--header x-key:hush", "put the value in a file"),
        ("--header host=@key", "belongs to the transport"),
        ("--header x-key=@a --header X-Key=@b", "--header x-key is given twice"),
        ("--header authorization=@a --credentials token-file:b", "would both set"),
        ("--credentials oauth2", "needs --oauth2-token-url"),
        ("--oauth2-scope read", "have no effect"),
        (&format!("--credentials oauth2 {OAUTH2} http://127.0.0.1:1"), "must be an https:// URL"),
        (&format!("--credentials oauth2 {OAUTH2} https://me:hush@a"), "must be an https:// URL"),
        ("--credentials none --impersonate-service-account a@b", "needs --credentials google"),
        ("--endpoint https://a --impersonate-service-account a@b", "needs --credentials google"),
        ("--quota-project a/b", "is not a project id"),
        ("--ca-file Cargo.toml", "--ca-file Cargo.toml holds no PEM certificate"),
        ("--client-cert missing --client-key missing", "cannot read the client certificate missing"),
    ];
    for (flags, cause) in cases {
        let error = clients(flags).err().map(|error| error.to_string()).unwrap_or_default();
        assert!(error.contains(cause) && !error.contains("hush"), "{flags}: {error}");
    }
}

#[test]
fn a_tenant_impersonates_its_own_account_or_is_refused() {
    let account = json!({"serviceAccount": "a@example.com"});
    let flags = "--impersonate-service-account own@example.com --credentials library=token-file:t --header x-key=@own";
    let clients = tenant(flags, account.clone()).unwrap();
    assert_eq!(clients.identity.impersonates(), Some("a@example.com"));
    assert_eq!(call(&clients, "cloud"), "cloud.googleapis.com Google");
    assert_eq!([call(&clients, "library"), call(&clients, "depot")], ["NoTenantCredentials"; 2]);

    for flags in ["--endpoint http://127.0.0.1:1", "--endpoint https://a.example.com", "--credentials token-file:t"] {
        assert!(matches!(tenant(flags, account.clone()), Err(Error::ImpersonationWithoutGoogle)), "{flags}");
    }
}

#[test]
fn a_tenant_with_an_identity_has_none_of_the_managers_credentials() {
    let flags = format!("--header x-key=@own --credentials library=oauth2 {OAUTH2} https://127.0.0.1:1");
    let with_token = tenant(&flags, json!({"tokenFile": "t"})).unwrap();
    assert_eq!(call(&with_token, "library"), r#"library.example.com TokenFile("t")"#);
    let with_header = tenant(&flags, json!({"headerFiles": {"x-team": "t"}})).unwrap();
    assert_eq!(call(&with_header, "library"), "library.example.com x-team=t");
    assert_eq!(call(&with_header, "cloud"), "cloud.googleapis.com x-team=t");
    let with_both = tenant(&flags, json!({"serviceAccount": "a@b", "headerFiles": {"authorization": "t"}})).unwrap();
    assert_eq!(call(&with_both, "library"), "library.example.com authorization=t");
    assert_eq!(call(&with_both, "cloud"), "cloud.googleapis.com Google");
    assert_eq!(call(&tenant(&flags, json!({})).unwrap(), "library"), "library.example.com OAuth2 x-key=own");
}
