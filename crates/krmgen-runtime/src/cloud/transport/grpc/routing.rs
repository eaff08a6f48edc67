//! The routing header of AIP-4222, which tells a front end where the resource lives without reading the request.

use http::HeaderValue;
use krmgen_definition::RoutingParameter;
use prost_reflect::DynamicMessage;

use crate::cloud::transport::rest::encoded;
use crate::message;

pub const HEADER: &str = "x-goog-request-params";

/// The header's value, unless the request matches no parameter.
pub fn header(parameters: &[RoutingParameter], request: &DynamicMessage) -> Option<HeaderValue> {
    let mut pairs: Vec<(&str, String)> = Vec::new();
    for (key, value) in parameters.iter().filter_map(|parameter| pair(parameter, request)) {
        match pairs.iter_mut().find(|(known, _)| *known == key) {
            Some((_, earlier)) => *earlier = value,
            None => pairs.push((key, value)),
        }
    }
    let spelt = |(key, value): &(&str, String)| format!("{}={}", encoded(key), encoded(value).replace("%2F", "/"));
    pairs.iter().map(spelt).collect::<Vec<_>>().join("&").parse().ok().filter(|_| !pairs.is_empty())
}

fn pair<'a>(parameter: &'a RoutingParameter, request: &DynamicMessage) -> Option<(&'a str, String)> {
    let whole = message::text(request, &parameter.field)?;
    let pair = match &parameter.template {
        Some(template) => template.capture(&whole.split('/').collect::<Vec<_>>())?.pop()?,
        None => (parameter.field.as_str(), whole),
    };
    Some(pair).filter(|(_, value)| !value.is_empty())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::cloud::transport::testing::{compile, method};

    /// The header of a method with these options.
    fn header(options: &str, request: &serde_json::Value) -> Option<String> {
        let pool = compile(&format!(
            "message Request {{ string name = 1; string profile = 2; Request book = 3; }}
            service Library {{ rpc Call(Request) returns (Request) {{ {options} }} }}"
        ));
        let method = method(&pool, "Call");
        let request = DynamicMessage::deserialize(method.input(), request).unwrap();
        super::header(&RoutingParameter::of(&method), &request).map(|value| value.to_str().unwrap().to_owned())
    }

    #[test]
    fn http_path_variables_are_sent_once_each_when_set() {
        let options = r#"option (google.api.http) = {
            patch: "/v1/{book.name=shelves/*/books/*}"
            additional_bindings { patch: "/v1/{book.name=rooms/*/books/*}/as/{profile}" }
        };"#;
        let request = json!({"book": {"name": "shelves/sf/books/dune"}});
        assert_eq!(header(options, &request).unwrap(), "book.name=shelves/sf/books/dune");
        let request = json!({"book": {"name": "b"}, "profile": "p"});
        assert_eq!(header(options, &request).unwrap(), "book.name=b&profile=p");
        assert_eq!(header(options, &json!({})), None);
    }

    #[test]
    fn a_routing_rule_replaces_the_http_path_and_its_last_match_wins() {
        let options = r#"option (google.api.http) = { get: "/v1/{name=**}" };
        option (google.api.routing) = {
            routing_parameters { field: "name" path_template: "{place=shelves/*}/**" }
            routing_parameters { field: "name" path_template: "shelves/*/books/{place}" }
            routing_parameters { field: "profile" }
        };"#;
        assert_eq!(header(options, &json!({"name": "shelves/sf"})).unwrap(), "place=shelves/sf");
        assert_eq!(header(options, &json!({"name": "shelves/sf/films/x"})).unwrap(), "place=shelves/sf");
        let request = json!({"name": "shelves/sf/books/dune", "profile": "p"});
        assert_eq!(header(options, &request).unwrap(), "place=dune&profile=p");
        assert_eq!(header(options, &json!({"name": "rooms/a"})), None);
    }

    #[test]
    fn an_empty_rule_or_none_sends_nothing() {
        let options = r#"option (google.api.http) = { get: "/v1/{name}" }; option (google.api.routing) = {};"#;
        assert_eq!(header(options, &json!({"name": "a"})), None);
        assert_eq!(header("", &json!({"name": "a"})), None);
    }

    #[test]
    fn a_value_stays_text() {
        let options = r#"option (google.api.http) = { custom { kind: "HEAD" path: "/v1/{name}" } };"#;
        assert_eq!(header(options, &json!({"name": "a&b=é\r\n"})).unwrap(), "name=a%26b%3D%C3%A9%0D%0A");
    }
}
