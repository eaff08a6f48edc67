//! Turns a request message into a verb, a path, a query and a body, as `google.api.http` says.

use krmgen_definition::{Glob, HttpBody, HttpRule, TemplatePart};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use prost_reflect::{DynamicMessage, ReflectMessage};
use serde_json::Value as Json;

use super::json::{self, Members};
use crate::message;

/// All but the unreserved characters. Even a `:` is encoded, since it would begin a custom verb.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// A request that HTTP cannot carry.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BindingError {
    #[error("it has no HTTP binding; give it a `google.api.http` option, or pass --transport grpc")]
    NoRule,
    #[error("the request fits none of its paths ({0}); check the resource's name")]
    NoFit(String),
    #[error("its field `{0}` holds a list of messages, which no query can; pass --transport grpc")]
    Query(String),
}

pub struct HttpRequest<'a> {
    pub rule: &'a HttpRule,
    /// The path and the query, encoded.
    pub target: String,
    pub body: Option<Json>,
}

/// Uses the first rule that the request fits. With `escapes_slash`, a `%2F` in a name is a `/` of the id already.
pub fn bind<'a>(
    rules: &'a [HttpRule],
    request: &DynamicMessage,
    escapes_slash: bool,
) -> Result<HttpRequest<'a>, BindingError> {
    let fitting = rules.iter().find_map(|rule| Some((rule, path(rule, request, escapes_slash)?)));
    let (rule, path) = fitting.ok_or_else(|| match rules {
        [] => BindingError::NoRule,
        _ => BindingError::NoFit(rules.iter().map(|rule| rule.path.to_string()).collect::<Vec<_>>().join(", ")),
    })?;

    let mut rest = request.clone();
    let body = match &rule.body {
        HttpBody::Field(name) => {
            message::clear(&mut rest, name);
            request
                .descriptor()
                .get_field_by_name(name)
                .map(|field| json::encode_value(&request.get_field(&field), &message::element_kind(&field)))
        }
        HttpBody::None | HttpBody::Rest => None,
    };
    // A resource in the body keeps its name, as it has over gRPC.
    let is_in_body = |field: &str| rule.body == HttpBody::Rest && field.contains('.');
    for (field, _) in rule.path.variables().filter(|(field, _)| !is_in_body(field)) {
        message::clear(&mut rest, field);
    }
    if rule.body == HttpBody::Rest {
        return Ok(HttpRequest { rule, target: path, body: Some(json::encode(&rest)) });
    }
    let mut pairs = Vec::new();
    add_to_query(&mut pairs, "", &json::encode(&rest))?;
    let target = if pairs.is_empty() { path } else { format!("{path}?{}", pairs.join("&")) };
    Ok(HttpRequest { rule, target, body })
}

fn path(rule: &HttpRule, request: &DynamicMessage, escapes_slash: bool) -> Option<String> {
    let mut path = String::new();
    for part in &rule.path.parts {
        let (field, globs) = match part {
            TemplatePart::Fixed(glob) => {
                path.extend(["/", glob.as_str()]);
                continue;
            }
            TemplatePart::Variable { field, globs } => (field, globs),
        };
        let value = message::text(request, field)?;
        let is_one_segment = *globs == [Glob::One];
        let segments: Vec<_> = if is_one_segment { vec![&*value] } else { value.split('/').collect() };
        // Clients and servers resolve these even when they are encoded.
        if !Glob::all_match(globs, &segments) || value.split('/').any(|segment| matches!(segment, "." | "..")) {
            return None;
        }
        for segment in segments.into_iter().map(encoded) {
            path.push('/');
            path += &if escapes_slash && !is_one_segment { segment.replace("%252F", "%2F") } else { segment };
        }
    }
    path.extend(rule.path.custom_verb.iter().flat_map(|verb| [":", verb]));
    Some(path)
}

fn add_to_query(pairs: &mut Vec<String>, name: &str, value: &Json) -> Result<(), BindingError> {
    let mut add = |text: &str| pairs.push(format!("{}={}", encoded(name), encoded(text)));
    match value {
        Json::Null => {}
        Json::String(text) => add(text),
        Json::Bool(_) | Json::Number(_) => add(&value.to_string()),
        Json::Array(items) if items.iter().any(Json::is_object) => return Err(BindingError::Query(name.to_owned())),
        Json::Array(items) => items.iter().try_for_each(|item| add_to_query(pairs, name, item))?,
        Json::Object(members) => add_members(pairs, name, members)?,
    }
    Ok(())
}

fn add_members(pairs: &mut Vec<String>, parent: &str, members: &Members) -> Result<(), BindingError> {
    members.iter().try_for_each(|(name, value)| add_to_query(pairs, &message::join(parent, name), value))
}

/// Text as it can stand in a segment of a path, or in a query.
pub fn encoded(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::cloud::transport::testing::{compile, method};

    /// The verb, the target and the body for a method with this rule.
    fn bound(rule: &str, request: Json, escapes_slash: bool) -> Result<String, BindingError> {
        let pool = compile(&format!(
            "message Request {{
                string name = 1; Request book = 2; repeated string tags = 3; repeated Request parts = 4;
                google.protobuf.FieldMask update_mask = 5; bool dry_run = 6; string id = 7;
            }}
            service Library {{ rpc Call(Request) returns (Request) {{ option (google.api.http) = {{ {rule} }}; }} }}"
        ));
        let method = method(&pool, "Call");
        let rules = HttpRule::of(&method);
        let HttpRequest { rule, target, body } =
            bind(&rules, &json::decode(&method.input(), request).unwrap(), escapes_slash)?;
        Ok(format!("{} {target} {}", rule.verb, body.unwrap_or_default()))
    }

    const GET: &str = r#"get: "/v1/{name=shelves/*/books/*}""#;

    #[test]
    fn each_field_goes_to_the_path_the_body_or_the_query() {
        let request = json!({"book": {"name": "books/a"}, "updateMask": "dryRun,tags", "tags": ["x y", "&z"]});
        assert_eq!(
            bound(r#"patch: "/v1/{book.name=books/*}" body: "book""#, request, false).unwrap(),
            r#"PATCH /v1/books/a?tags=x%20y&tags=%26z&updateMask=dryRun%2Ctags {"name":"books/a"}"#
        );
        let request = json!({"name": "books/a", "dryRun": true});
        assert_eq!(
            bound(r#"post: "/v1/{name=books/*}:lend" body: "*""#, request, false).unwrap(),
            r#"POST /v1/books/a:lend {"dryRun":true}"#
        );
        let request = json!({"id": "a", "book": {"dryRun": true}});
        assert_eq!(bound(r#"delete: "/{id}""#, request, false).unwrap(), "DELETE /a?book.dryRun=true null");
        assert_eq!(bound(r#"post: "/books" body: "book""#, json!({}), false).unwrap(), "POST /books {}");
    }

    #[test]
    fn the_first_rule_that_fits_is_used() {
        let rules = format!(r#"{GET} additional_bindings {{ get: "/v2/{{name=rooms/**}}" }}"#);
        assert_eq!(bound(&rules, json!({"name": "rooms/a/b/"}), false).unwrap(), "GET /v2/rooms/a/b/ null");
        let paths = "/v1/{name=shelves/*/books/*}, /v2/{name=rooms/**}";
        assert_eq!(bound(&rules, json!({"name": "films/a"}), false), Err(BindingError::NoFit(paths.into())));
    }

    #[test]
    fn an_id_cannot_change_the_method_or_another_segment() {
        for (id, segment) in [
            ("alice@example.com", "alice%40example.com"),
            ("top-1%", "top-1%25"),
            ("*.example.com.", "%2A.example.com."),
            ("a:delete", "a%3Adelete"),
            ("a?b=c#d", "a%3Fb%3Dc%23d"),
            ("%2e%2e%2F\\é", "%252e%252e%252F%5C%C3%A9"),
        ] {
            let request = json!({"name": format!("shelves/s/books/{id}")});
            assert_eq!(bound(GET, request, false).unwrap(), format!("GET /v1/shelves/s/books/{segment} null"));
        }
        assert_eq!(bound(r#"get: "/{id}/x""#, json!({"id": "a/b"}), false).unwrap(), "GET /a%2Fb/x null");
        for name in ["shelves/s/books/..", "shelves/./books/b", "shelves//books/b", "shelves/s/books/a/b"] {
            assert!(matches!(bound(GET, json!({"name": name}), false), Err(BindingError::NoFit(_))), "{name}");
        }
    }

    #[test]
    fn a_slash_that_the_name_has_escaped_is_not_escaped_again() {
        let request = json!({"name": "shelves/s/books/a%2Fb%252F"});
        assert_eq!(bound(GET, request, true).unwrap(), "GET /v1/shelves/s/books/a%2Fb%25252F null");
    }

    #[test]
    fn a_list_of_messages_is_refused_in_a_query() {
        assert_eq!(bound(r#"get: "/a""#, json!({"parts": [{}]}), false), Err(BindingError::Query("parts".into())));
    }
}
