//! How each method of a kind travels, and how it ends.

use std::collections::BTreeMap;

use krmgen_kind::NamePattern;
use prost_reflect::{DynamicMessage, MethodDescriptor, Value};
use serde::{Deserialize, Serialize};

use crate::{Method, Template, is_default};

/// The protocol of a kind's service.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Protocol {
    /// What the manager uses unless `--transport` says otherwise.
    #[serde(skip_serializing_if = "is_default")]
    pub transport: Transport,
    /// By full name: every method that the runtime or a hook calls.
    pub methods: BTreeMap<String, Rpc>,
    /// Whether reads leave out a false or a zero, although the field could hold it.
    #[serde(skip_serializing_if = "is_default")]
    pub omits_zeros: bool,
    /// Whether a write repeats the token of its body in the header `If-Match`.
    #[serde(skip_serializing_if = "is_default")]
    pub token_in_header: bool,
    /// None if every method ends at once.
    #[serde(skip_serializing_if = "is_default")]
    pub operation: Option<OperationRules>,
}

impl Protocol {
    /// The field with the next page's token, in the reply of the method with this full name.
    pub fn next_page(&self, method: &str) -> &str {
        self.methods.get(method).and_then(|rpc| rpc.next_page.as_deref()).unwrap_or("next_page_token")
    }

    /// The [`Rpc::wait`] of the method with this full name.
    pub fn wait_for(&self, poll: &str) -> Option<&str> {
        self.methods.get(poll)?.wait.as_deref()
    }

    /// Whether the method with this full name returns an operation.
    pub fn is_long_running(&self, method: &str) -> bool {
        self.methods.get(method).is_some_and(|rpc| rpc.completion != Completion::AtOnce)
    }
}

/// What carries a call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Transport {
    #[default]
    Grpc,
    /// HTTP and JSON.
    Rest,
}

/// The protocol of one method. What goes in its request is in [`Method`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Rpc {
    /// Its host, if it belongs to another service than the kind does.
    #[serde(skip_serializing_if = "is_default")]
    pub host: Option<String>,
    /// The first that a request fits is used. With none, the method can be called only over gRPC.
    #[serde(skip_serializing_if = "is_default")]
    pub http: Vec<HttpRule>,
    /// What makes up the routing header. Of several with one key, the last that has a value wins.
    #[serde(skip_serializing_if = "is_default")]
    pub routing: Vec<RoutingParameter>,
    /// The proto path of the resource in the reply. The empty path is the reply itself.
    #[serde(skip_serializing_if = "is_default")]
    pub resource: Option<String>,
    /// For a create whose reply does not hold the resource: the proto path of its id.
    #[serde(skip_serializing_if = "is_default")]
    pub id: Option<String>,
    /// For a List: the field of the reply with the next page's token, if that is not `next_page_token`.
    #[serde(skip_serializing_if = "is_default")]
    pub next_page: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub completion: Completion,
    /// For a poll: the full name of a method that takes the same request, and holds its answer while the operation runs.
    #[serde(skip_serializing_if = "is_default")]
    pub wait: Option<String>,
    /// For a method that changes a resource which exists.
    #[serde(skip_serializing_if = "is_default")]
    pub update: Option<UpdateStyle>,
    /// The proto path, in the resource, of the concurrency token that the request carries.
    #[serde(skip_serializing_if = "is_default")]
    pub token: Option<String>,
}

/// When the effect of a method is complete.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Completion {
    #[default]
    AtOnce,
    /// When an operation ends. It, or only its name, is at this proto path of the reply. The empty path is the reply
    /// itself.
    Operation(String),
}

/// How a request says what to change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum UpdateStyle {
    /// It names the fields.
    Mask,
    /// What its JSON leaves out stays as it is.
    MergePatch,
    /// It holds the whole resource.
    Replace,
    /// It has fields of its own for some of the resource's.
    Setter,
}

/// One binding of `google.api.http`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HttpRule {
    /// Such as `GET`.
    pub verb: String,
    pub path: Template,
    #[serde(default, skip_serializing_if = "is_default")]
    pub body: HttpBody,
    /// The field of the reply that the response's body holds, if it does not hold all of it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub response_body: Option<String>,
}

/// The part of a request that is its body. What is in neither the path nor the body is in the query.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum HttpBody {
    #[default]
    None,
    /// All that is not in the path.
    Rest,
    Field(String),
}

impl HttpRule {
    /// The bindings that a method declares, the main one first. One whose path is no template is left out.
    pub fn of(method: &MethodDescriptor) -> Vec<Self> {
        let Some(rule) = method_option(method, "google.api.http") else { return Vec::new() };
        let others = messages(&rule, "additional_bindings");
        std::iter::once(&rule).chain(&others).filter_map(Self::read).collect()
    }

    fn read(rule: &DynamicMessage) -> Option<Self> {
        let standard = |verb: &&str| Some((verb.to_uppercase(), text(rule, verb)?));
        let custom = || {
            let custom = rule.get_field_by_name("custom")?;
            Some((text(custom.as_message()?, "kind")?, text(custom.as_message()?, "path")?))
        };
        let (verb, path) = ["get", "post", "put", "patch", "delete"].iter().find_map(standard).or_else(custom)?;
        let body = match text(rule, "body") {
            None => HttpBody::None,
            Some(all) if all == "*" => HttpBody::Rest,
            Some(field) => HttpBody::Field(field),
        };
        Some(Self { verb, path: path.parse().ok()?, body, response_body: text(rule, "response_body") })
    }
}

/// One pair of the routing header of AIP-4222.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RoutingParameter {
    /// The dotted path in the request.
    pub field: String,
    /// Its variable is the key, and takes the value from the field. Without one, the field is key and value.
    #[serde(default, skip_serializing_if = "is_default")]
    pub template: Option<Template>,
}

impl RoutingParameter {
    /// Those of `google.api.routing`, even if it has none, else the variables of the HTTP paths.
    pub fn of(method: &MethodDescriptor) -> Vec<Self> {
        if let Some(rule) = method_option(method, "google.api.routing") {
            let read = |entry: &DynamicMessage| {
                let template = text(entry, "path_template").map(|template| template.parse()).transpose().ok()?;
                Some(Self { field: text(entry, "field")?, template })
            };
            return messages(&rule, "routing_parameters").iter().filter_map(read).collect();
        }
        let mut parameters = Vec::new();
        for (field, _) in HttpRule::of(method).iter().flat_map(|rule| rule.path.variables()) {
            let parameter = Self { field: field.to_owned(), template: None };
            if !parameters.contains(&parameter) {
                parameters.push(parameter);
            }
        }
        parameters
    }
}

/// How to follow the operations of a kind. Paths are proto paths in the operation's message.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct OperationRules {
    /// The full name of the operation's message.
    pub message: String,
    /// Reads an operation. Its request takes [`Input::Operation`](crate::Input::Operation), and perhaps parts of the
    /// resource's name.
    pub poll: Method,
    pub name: String,
    /// Completes a name that has no `/`: that is the last variable, and the others are those of the resource's name.
    #[serde(skip_serializing_if = "is_default")]
    pub name_form: Option<NamePattern>,
    /// A flag or a time that is set at the end, or an enum.
    pub state: String,
    /// For an enum, the values of an operation that has ended, well unless it holds an error.
    #[serde(skip_serializing_if = "is_default")]
    pub done: Vec<String>,
    /// For an enum, the values of an operation that has ended badly.
    #[serde(skip_serializing_if = "is_default")]
    pub failed: Vec<String>,
    pub error: OperationError,
    /// The resource, perhaps in an `Any`, or a string with its name or id.
    #[serde(skip_serializing_if = "is_default")]
    pub target: Option<String>,
    /// Where `target` is an `Any` that holds another message than the resource: the full name of its field for the id.
    #[serde(skip_serializing_if = "is_default")]
    pub target_id: Option<String>,
}

/// Where an operation tells of its failure. One that has ended has failed if any of these holds a value.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct OperationError {
    /// A `google.rpc.Status`.
    #[serde(skip_serializing_if = "is_default")]
    pub status: Option<String>,
    /// An HTTP status code. One below 400 is no failure.
    #[serde(skip_serializing_if = "is_default")]
    pub http_code: Option<String>,
    /// A string, or messages that each have a `message` and perhaps a `code`.
    #[serde(skip_serializing_if = "is_default")]
    pub details: Option<String>,
}

fn method_option(method: &MethodDescriptor, name: &str) -> Option<DynamicMessage> {
    let options = method.options();
    let (_, value) = options.extensions().find(|(extension, _)| extension.full_name() == name)?;
    value.as_message().cloned()
}

fn text(message: &DynamicMessage, field: &str) -> Option<String> {
    message.get_field_by_name(field)?.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
}

fn messages(message: &DynamicMessage, field: &str) -> Vec<DynamicMessage> {
    let value = message.get_field_by_name(field);
    value.as_deref().and_then(Value::as_list).into_iter().flatten().filter_map(Value::as_message).cloned().collect()
}
