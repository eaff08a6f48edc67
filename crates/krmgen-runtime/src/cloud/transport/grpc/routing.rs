//! The routing header of AIP-4222, which tells a front end where the resource lives without reading the request.

use std::collections::HashMap;
use std::fmt::Write;
use std::sync::{Arc, Mutex, PoisonError};

use prost_reflect::{DescriptorPool, DynamicMessage, MethodDescriptor, Value};
use regex::Regex;

pub(super) const HEADER: &str = "x-goog-request-params";

/// The routes of the methods called so far.
#[derive(Default)]
pub(super) struct Routes(Mutex<HashMap<String, Arc<Route>>>);

impl Routes {
    /// The header's value, unless the method has no rule or the request matches none.
    pub(super) fn header(&self, pool: &DescriptorPool, service: &str, method: &str, request: &[u8]) -> Option<String> {
        let method = pool.get_service_by_name(service)?.methods().find(|candidate| candidate.name() == method)?;
        self.route(method).header(request)
    }

    fn route(&self, method: MethodDescriptor) -> Arc<Route> {
        let mut routes = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        // Two pools can declare one method differently.
        if let Some(route) = routes.get(method.full_name()).filter(|route| route.method == method) {
            return Arc::clone(route);
        }
        let route = Arc::new(Route { parameters: parameters(&method), method });
        routes.insert(route.method.full_name().to_owned(), Arc::clone(&route));
        route
    }
}

struct Route {
    method: MethodDescriptor,
    parameters: Vec<Parameter>,
}

struct Parameter {
    key: String,
    /// The dotted path in the request.
    field: String,
    /// Captures the part of the value to send. Without one, all of it is sent.
    pattern: Option<Regex>,
}

impl Route {
    fn header(&self, request: &[u8]) -> Option<String> {
        if self.parameters.is_empty() {
            return None;
        }
        let request = DynamicMessage::decode(self.method.input(), request).ok()?;
        let mut pairs: Vec<(&str, String)> = Vec::new();
        for parameter in &self.parameters {
            let Some(value) = parameter.value(&request) else { continue };
            match pairs.iter_mut().find(|(key, _)| *key == parameter.key) {
                Some((_, earlier)) => *earlier = value,
                None => pairs.push((&parameter.key, value)),
            }
        }
        let pairs: Vec<_> = pairs.iter().map(|(key, value)| format!("{}={}", escape(key), escape(value))).collect();
        (!pairs.is_empty()).then(|| pairs.join("&"))
    }
}

impl Parameter {
    fn whole(field: &str) -> Self {
        Self { key: field.to_owned(), field: field.to_owned(), pattern: None }
    }

    /// From a template such as `projects/*/{zone=zones/*}/**`.
    fn templated(field: &str, template: &str) -> Option<Self> {
        let (before, rest) = template.split_once('{')?;
        let (variable, after) = rest.split_once('}')?;
        let (key, inside) = variable.split_once('=').unwrap_or((variable, "*"));
        let [before, inside, after] = [before, inside, after].map(|glob| {
            regex::escape(glob).replace(r"/\*\*", "(?:[:/].*)?").replace(r"\*\*", ".*").replace(r"\*", "[^/]+")
        });
        let pattern = Regex::new(&format!("^{before}({inside}){after}$")).ok()?;
        Some(Self { key: key.to_owned(), field: field.to_owned(), pattern: Some(pattern) })
    }

    fn value(&self, request: &DynamicMessage) -> Option<String> {
        let whole = text_at(request, &self.field)?;
        let value = match &self.pattern {
            Some(pattern) => pattern.captures(&whole)?.get(1)?.as_str().to_owned(),
            None => whole,
        };
        (!value.is_empty()).then_some(value)
    }
}

/// A routing option replaces the HTTP paths, even when it is empty.
fn parameters(method: &MethodDescriptor) -> Vec<Parameter> {
    if let Some(rule) = option(method, "google.api.routing") {
        let parameter = |entry: DynamicMessage| {
            let field = text_at(&entry, "field")?;
            match text_at(&entry, "path_template") {
                Some(template) => Parameter::templated(&field, &template),
                None => Some(Parameter::whole(&field)),
            }
        };
        return messages_at(&rule, "routing_parameters").into_iter().filter_map(parameter).collect();
    }
    let Some(rule) = option(method, "google.api.http") else { return Vec::new() };
    let additional = messages_at(&rule, "additional_bindings");
    let mut parameters = Vec::new();
    for binding in std::iter::once(&rule).chain(&additional) {
        let verbs = ["get", "put", "post", "delete", "patch", "custom.path"];
        let path = verbs.iter().find_map(|verb| text_at(binding, verb)).unwrap_or_default();
        parameters
            .extend(path.split('{').skip(1).filter_map(|rest| rest.split(['=', '}']).next()).map(Parameter::whole));
    }
    parameters
}

fn option(method: &MethodDescriptor, name: &str) -> Option<DynamicMessage> {
    let extension = method.parent_pool().get_extension_by_name(name)?;
    let options = method.options();
    options.has_extension(&extension).then(|| options.get_extension(&extension).as_message().cloned())?
}

fn messages_at(message: &DynamicMessage, field: &str) -> Vec<DynamicMessage> {
    let value = message.get_field_by_name(field);
    value
        .as_deref()
        .and_then(Value::as_list)
        .unwrap_or_default()
        .iter()
        .filter_map(Value::as_message)
        .cloned()
        .collect()
}

/// The scalar at a dotted path, if it is set.
fn text_at(message: &DynamicMessage, path: &str) -> Option<String> {
    if let Some((head, rest)) = path.split_once('.') {
        return text_at(message.get_field_by_name(head)?.as_message()?, rest);
    }
    match message.get_field_by_name(path).filter(|_| message.has_field_by_name(path))?.as_ref() {
        Value::String(text) => Some(text.clone()),
        Value::I32(number) => Some(number.to_string()),
        Value::I64(number) => Some(number.to_string()),
        Value::U32(number) => Some(number.to_string()),
        Value::U64(number) => Some(number.to_string()),
        _ => None,
    }
}

/// Percent-encodes all but unreserved characters and `/`.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for byte in text.bytes() {
        if byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte) {
            escaped.push(byte.into());
        } else {
            let _ = write!(escaped, "%{byte:02X}");
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use prost::Message;
    use protox::file::{ChainFileResolver, File, FileResolver, GoogleFileResolver, IncludeFileResolver};
    use serde_json::json;

    use super::*;

    struct Source(String);

    impl FileResolver for Source {
        fn open_file(&self, name: &str) -> Result<File, protox::Error> {
            match name {
                "test.proto" => File::from_source(name, &self.0),
                _ => Err(protox::Error::file_not_found(name)),
            }
        }
    }

    /// The header of a method with these options.
    fn header(options: &str, request: &serde_json::Value) -> Option<String> {
        let imports = r#"import "google/api/annotations.proto"; import "google/api/routing.proto";"#;
        let imports = if options.is_empty() { "" } else { imports };
        let mut files = ChainFileResolver::new();
        files.add(Source(format!(
            r#"syntax = "proto3"; {imports}
            message Request {{ string name = 1; string profile = 2; Request book = 3; }}
            service Library {{ rpc Call(Request) returns (Request) {{ {options} }} }}"#
        )));
        files.add(IncludeFileResolver::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../protos").into()));
        files.add(GoogleFileResolver::new());
        let pool = protox::Compiler::with_file_resolver(files).open_file("test.proto").unwrap().descriptor_pool();
        let request = DynamicMessage::deserialize(pool.get_message_by_name("Request").unwrap(), request).unwrap();
        Routes::default().header(&pool, "Library", "Call", &request.encode_to_vec())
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
    fn an_empty_rule_or_a_pool_without_annotations_sends_nothing() {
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
