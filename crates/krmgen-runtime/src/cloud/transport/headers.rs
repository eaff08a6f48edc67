//! Headers that a flag or a hook chooses, and keeping the secret ones out of errors.

use http::{HeaderMap, HeaderName, HeaderValue};
use krmgen_kind::call::{CallError, Code, Header};

use super::Error;
use super::rest::HOST_HEADER;
use crate::plan::redact;

/// A transport would drop these, or be misled by them.
const RESERVED: [&str; 11] = [
    "accept",
    "connection",
    "content-length",
    "content-type",
    "host",
    "keep-alive",
    "te",
    "transfer-encoding",
    "upgrade",
    "user-agent",
    HOST_HEADER,
];
/// A shorter value is no secret, and taking it out would garble the text.
const SHORTEST_SECRET: usize = 4;

/// A name that both transports can send.
pub(super) fn name(text: &str) -> Result<HeaderName, Error> {
    let fits = text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    let name: HeaderName = text.parse().ok().filter(|_| fits).ok_or(Error::HeaderName)?;
    if RESERVED.contains(&name.as_str()) || name.as_str().starts_with("grpc-") {
        return Err(Error::ReservedHeader { name: name.to_string() });
    }
    Ok(name)
}

/// None unless the text is one line of ASCII, which is all that gRPC allows.
pub(super) fn value(text: &str, is_secret: bool) -> Option<HeaderValue> {
    let mut value: HeaderValue = text.parse().ok().filter(|_| text.chars().all(|c| matches!(c, ' '..='~')))?;
    value.set_sensitive(is_secret);
    Some(value)
}

/// A hook may replace any header but a credential: that would change who is calling.
pub(super) fn add_from_hook(headers: &mut HeaderMap, added: &[Header], is_plain_text: bool) -> Result<(), CallError> {
    let refused = |cause: String| CallError::new(Code::InvalidArgument, format!("a hook's header is refused: {cause}"));
    for header in added {
        let name = name(&header.name).map_err(|error| refused(error.to_string()))?;
        let value = value(header.value.trim(), header.is_secret);
        let value = value.ok_or_else(|| refused(format!("the value of {name} must be one line of ASCII")))?;
        if headers.get(&name).is_some_and(HeaderValue::is_sensitive) {
            return Err(refused(format!("{name} is among the caller's credentials; set it in one place only")));
        }
        if !(header.is_secret && is_plain_text) {
            headers.insert(name, value);
        }
    }
    Ok(())
}

/// The error without the credentials among the headers that were `sent`, which a service may echo.
pub(super) fn redacted(mut error: CallError, sent: &HeaderMap) -> CallError {
    let values = sent.values().filter(|value| value.is_sensitive()).filter_map(|value| value.to_str().ok());
    // What follows a scheme such as `Bearer` may be echoed alone.
    let secrets = values.flat_map(|value| [value, value.split_once(' ').map_or("", |(_, rest)| rest)]);
    let secrets: Vec<_> = secrets.filter(|secret| secret.len() >= SHORTEST_SECRET).collect();
    let violations = error.violations.iter_mut().flat_map(|it| [&mut it.field, &mut it.description]);
    for text in violations.chain(&mut error.details).chain(&mut error.reason).chain([&mut error.message]) {
        *text = redact(text, secrets.iter().copied());
    }
    error
}

#[cfg(test)]
mod tests {
    use krmgen_kind::call::Call;

    use super::*;

    fn bearing(token: &str) -> HeaderMap {
        HeaderMap::from_iter([(name("authorization").unwrap(), value(&format!("Bearer {token}"), true).unwrap())])
    }

    #[test]
    fn a_hook_can_neither_replace_a_credential_nor_break_the_transport() {
        let cases = [
            ("Authorization", "hush", "among the caller's credentials"),
            ("content-type", "hush", "belongs to the transport"),
            ("grpc-timeout", "hush", "belongs to the transport"),
            ("x: hush", "", "must be made of letters"),
            ("x-key", "hush\r\nx-other: 1", "one line of ASCII"),
        ];
        for (name, value, cause) in cases {
            let call = Call::new("", &()).header(name, value);
            let error = add_from_hook(&mut bearing("own"), &call.headers, false).unwrap_err();
            assert!(error.message.contains(cause) && !error.message.contains("hush"), "{error}");
        }
    }

    #[test]
    fn an_error_loses_the_credentials_that_it_echoes_and_nothing_else() {
        let (mut sent, call) = (bearing("a/token"), Call::new("", &()));
        let call = call.secret_header("x-key", "sesame").header("x-reason", "declared");
        add_from_hook(&mut sent, &call.headers, false).unwrap();
        let mut error = CallError::new(Code::Unauthenticated, "a%2Ftoken and sesame, as declared");
        error.details.push("got Bearer a/token".into());
        let error = redacted(error, &sent);
        assert_eq!(error.message, "<redacted> and <redacted>, as declared");
        assert_eq!(error.details, ["got <redacted>"]);
    }
}
