//! Builds a request from what the definition says goes in each of its fields.

use krmgen_definition::{Input, Method, Wording, find_method};
use krmgen_kind::call::Call;
use prost::Message;
use prost_reflect::{DynamicMessage, FieldDescriptor, ReflectMessage, Value};
use serde_json::Value as Json;

use super::added;
use super::likeness::convert;
use crate::catalog::LoadedKind;
use crate::k8s::{Object, json_at};
use crate::message::{self, element_kind};
use crate::plan::{Annotations, Location, membership};

const PAGE_SIZE: u32 = 100;

/// A request that cannot be built.
#[derive(Debug, thiserror::Error)]
pub enum RequestError {
    #[error("the protos have no method {method}; run `krmgen generate` and build again")]
    Method { method: String },
    #[error("the request field `{field}` of {method} cannot hold the value that is meant for it")]
    Field { method: String, field: String },
    #[error("the service has nothing like {method} for {scope}; revert the edit, or replace the object")]
    Elsewhere { method: String, scope: String },
    #[error("the annotation {key} does not fit the request field `{field}`; correct it or remove it")]
    Annotation { key: String, field: String },
}

/// What a request can be filled from, besides the spec.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub location: &'a Location,
    /// The resource: as it is sent, or as it was read.
    pub body: Option<&'a DynamicMessage>,
    /// The resource that an update's body was made from.
    pub read: Option<&'a DynamicMessage>,
    /// Proto paths.
    pub mask: &'a [String],
    pub request_id: Option<&'a str>,
    pub page_token: Option<&'a str>,
    pub page_size: Option<u32>,
    pub operation: Option<&'a str>,
}

impl<'a> Inputs<'a> {
    pub fn at(location: &'a Location) -> Self {
        Self {
            location,
            body: None,
            read: None,
            mask: &[],
            request_id: None,
            page_token: None,
            page_size: None,
            operation: None,
        }
    }
}

pub fn new_request_id() -> String {
    uuid::Uuid::new_v4().to_string()
}

pub struct RequestBuilder<'a> {
    pub kind: &'a LoadedKind,
    pub object: &'a Object,
    pub spec: &'a Json,
    /// Whether `spec` has been checked and resolved. If not, a value in it that does not fit is left out.
    pub resolved: bool,
}

impl<'a> RequestBuilder<'a> {
    /// The method that does the work of `method` in the collection at `location`.
    pub fn method_at(&self, method: &'a Method, location: &Location) -> Result<&'a Method, RequestError> {
        self.kind.definition.method_at(method, location.scope()).ok_or_else(|| RequestError::Elsewhere {
            method: method.name.clone(),
            scope: location.scope().map(ToString::to_string).unwrap_or_default(),
        })
    }

    pub fn build(&self, method: &'a Method, inputs: Inputs<'_>) -> Result<Call, RequestError> {
        let method = self.method_at(method, inputs.location)?;
        let descriptor = find_method(&self.kind.pool, &method.name);
        let descriptor = descriptor.ok_or_else(|| RequestError::Method { method: method.name.clone() })?;
        let mut request = DynamicMessage::new(descriptor.input());
        for (field, input) in &method.request {
            let misfit = || match input {
                Input::Annotation(name) => {
                    RequestError::Annotation { key: self.kind.qualified(name), field: field.clone() }
                }
                _ => RequestError::Field { method: method.name.clone(), field: field.clone() },
            };
            let (holder, path) = enter_list(&mut request, field).ok_or_else(misfit)?;
            self.fill(method, holder, path, input, inputs).ok_or_else(misfit)?;
        }
        Ok(Call::encoded(&method.name, request.encode_to_vec()))
    }

    /// An input with no value leaves its field unset. None if the value does not fit.
    fn fill(
        &self,
        method: &Method,
        request: &mut DynamicMessage,
        path: &str,
        input: &Input,
        inputs: Inputs<'_>,
    ) -> Option<()> {
        let json = match input {
            Input::Body => {
                let body = inputs.body.map(|body| added::without_added(self.kind, body));
                return body.map_or(Some(()), |body| set(request, path, &Value::Message(body)));
            }
            Input::Field(source) => {
                let value = inputs.body.and_then(|body| message::get(body, source)).map(|(_, value)| value);
                return match value.or_else(|| self.emptied(path, source, inputs)) {
                    Some(value) => set(request, path, &value),
                    // A setter that clears its field still needs the message around that.
                    None if inputs.mask.contains(source) => message::holder(request, path).map(drop),
                    None => Some(()),
                };
            }
            Input::Added(list) => return self.set_elements(request, path, list, inputs.body.zip(inputs.read)),
            Input::Removed(list) => return self.set_elements(request, path, list, inputs.read.zip(inputs.body)),
            Input::Text(wording) => return self.set_text(request, path, wording, inputs),
            Input::Mask => return self.set_mask(request, path, inputs.mask),
            Input::Spec(source) => return self.set_from_spec(request, path, source).or((!self.resolved).then_some(())),
            // A name at the top has no parent in it; the body may have one, in a field of the same name.
            Input::Parent if inputs.location.parent.is_none() => {
                inputs.body.and_then(|body| message::text(body, path)).map(Json::from)
            }
            Input::Name | Input::Parent | Input::Id | Input::Variable(_) => {
                inputs.location.text_for(input).map(Json::from)
            }
            Input::RequestId => inputs.request_id.map(Json::from),
            Input::Etag => {
                let definition = &self.kind.definition;
                let own = definition.protocol.methods.get(&method.name).and_then(|rpc| rpc.token.as_ref());
                let token = inputs.body.zip(own.or(definition.etag.as_ref()));
                token.and_then(|(body, field)| message::text(body, field)).map(Json::from)
            }
            Input::Operation => inputs.operation.map(Json::from),
            Input::Annotation(name) => {
                let Some(text) = self.object.annotation(&self.kind.qualified(name)) else { return Some(()) };
                let as_flag = || text.parse::<bool>().ok().map(Json::Bool);
                return message::set_json(request, path, text.into())
                    .or_else(|| message::set_json(request, path, as_flag()?));
            }
            Input::ValidateOnly => None,
            Input::PageSize => Some(inputs.page_size.unwrap_or(PAGE_SIZE).into()),
            Input::PageToken => inputs.page_token.map(Json::from),
            Input::Value(constant) => Some(constant.clone()),
            Input::Force { when } => {
                let asked = when.as_ref().is_some_and(|(path, value)| json_at(self.spec, path) == Some(value));
                (asked || Annotations::of(self.kind, self.object).force_destroy() == Ok(true))
                    .then_some(Json::Bool(true))
            }
        };
        json.map_or(Some(()), |json| message::set_json(request, path, json))
    }

    /// Sends the elements of `list` that only the first of `sides` has.
    fn set_elements(
        &self,
        request: &mut DynamicMessage,
        path: &str,
        list: &str,
        sides: Option<(&DynamicMessage, &DynamicMessage)>,
    ) -> Option<()> {
        let ((one, other), (_, field)) = (sides?, message::holder(request, path)?);
        let fitted = |element: Value| match (element, field.kind().as_message()) {
            // The request may take only a field of the element, or each string in a message of its own.
            (Value::Message(element), None) => Some(message::get(&element, field.name())?.1),
            (text @ Value::String(_), Some(wrapper)) => {
                let mut holder = DynamicMessage::new(wrapper.clone());
                holder.try_set_field(&wrapper.fields().next()?, text).ok()?;
                Some(Value::Message(holder))
            }
            (element, _) => Some(element),
        };
        let mut elements = membership::only_in(&self.kind.definition, list, one, other).into_iter().map(fitted);
        let value = if field.is_list() { Value::List(elements.collect::<Option<_>>()?) } else { elements.next()?? };
        set(request, path, &value)
    }

    /// The empty value of a field that an update clears. A request that has its own nesting tells what is to change by
    /// what is there, so leaving the field out would change nothing.
    fn emptied(&self, path: &str, source: &str, inputs: Inputs<'_>) -> Option<Value> {
        let is_changed = inputs.mask.iter().any(|masked| message::is_within(masked, source));
        let (_, field) = message::holder(&mut DynamicMessage::new(self.kind.message.clone()), source)?;
        let has_empty_value = !field.supports_presence() || field.kind().as_message().is_some();
        (is_changed && has_empty_value && (path.contains('.') || source.contains('.')))
            .then(|| Value::default_value_for_field(&field))
    }

    /// A list takes the text as its one element.
    fn set_text(&self, request: &mut DynamicMessage, path: &str, wording: &Wording, inputs: Inputs<'_>) -> Option<()> {
        let case = wording.spec.as_ref().and_then(|path| wording.cases.get(json_at(self.spec, path)?.as_str()?));
        let text = added::fill(self.kind, case.unwrap_or(&wording.usual), inputs.location, inputs.body);
        let Some(text) = text.map(Value::String) else { return Some(()) };
        let is_list = message::holder(request, path)?.1.is_list();
        set(request, path, &if is_list { Value::List(vec![text]) } else { text })
    }

    fn set_from_spec(&self, request: &mut DynamicMessage, path: &str, source: &str) -> Option<()> {
        let Some(value) = json_at(self.spec, source) else { return Some(()) };
        // A reference or a secret stands for the string in it.
        let inner = || value.get("external").or_else(|| value.get("value")).cloned();
        // An older CRD may hold a flag as a string.
        let inner = || inner().or_else(|| value.as_str()?.parse::<bool>().ok().map(Json::Bool));
        message::set_json(request, path, value.clone()).or_else(|| message::set_json(request, path, inner()?))
    }

    fn set_mask(&self, request: &mut DynamicMessage, path: &str, mask: &[String]) -> Option<()> {
        if mask.is_empty() {
            return Some(());
        }
        let paths: Vec<String> = mask.iter().map(|path| self.spell(path)).collect();
        let (_, field) = message::holder(request, path)?;
        if field.kind().as_message().is_some() {
            set(request, &format!("{path}.paths"), &Value::List(paths.into_iter().map(Value::String).collect()))
        } else {
            set(request, path, &Value::String(paths.join(",")))
        }
    }

    /// A proto path as the service wants it in a mask.
    fn spell(&self, path: &str) -> String {
        let style = &self.kind.definition.methods.mask;
        if let Some((own, theirs)) = style.names.iter().find(|(own, _)| message::is_within(path, own)) {
            return format!("{}{theirs}{}", style.prefix, &path[own.len()..]);
        }
        let mut message = Some(self.kind.message.clone());
        let steps = path.split('.').map(|name| {
            let field = message.take().and_then(|message| message.get_field_by_name(name));
            message = field.as_ref().and_then(|field| element_kind(field).as_message().cloned());
            field.filter(|_| style.camel_case).map_or_else(|| name.to_owned(), |field| field.json_name().to_owned())
        });
        format!("{}{}", style.prefix, steps.collect::<Vec<_>>().join("."))
    }
}

/// A path that starts with a list of messages, such as `changes.id`, goes on in that list's one element.
fn enter_list<'m, 'p>(request: &'m mut DynamicMessage, path: &'p str) -> Option<(&'m mut DynamicMessage, &'p str)> {
    let list = path.split_once('.').and_then(|(first, rest)| {
        Some((request.descriptor().get_field_by_name(first).filter(FieldDescriptor::is_list)?, rest))
    });
    let Some((list, rest)) = list else { return Some((request, path)) };
    let elements = request.get_field_mut(&list).as_list_mut()?;
    if elements.is_empty() {
        elements.push(Value::Message(DynamicMessage::new(list.kind().as_message()?.clone())));
    }
    Some((elements.first_mut()?.as_message_mut()?, rest))
}

fn set(request: &mut DynamicMessage, path: &str, value: &Value) -> Option<()> {
    if path.is_empty() {
        *request = value.as_message().filter(|body| body.descriptor() == request.descriptor())?.clone();
        return Some(());
    }
    let (holder, field) = message::holder(request, path)?;
    holder.try_set_field(&field, convert(value, &field)?).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::plan::tests::fixture::{Case, resource};

    fn update_request(case: &Case, resolved: bool) -> Result<DynamicMessage, RequestError> {
        let builder = RequestBuilder { kind: &case.kind, object: &case.object, spec: case.object.spec(), resolved };
        let (location, body) = (Location::default(), resource(json!({"size": 2})));
        let mask = ["display_name".to_owned(), "tuning.threads".to_owned()];
        let method = case.kind.definition.methods.update.as_ref().unwrap();
        let call = builder.build(method, Inputs { body: Some(&body), mask: &mask, ..Inputs::at(&location) })?;
        Ok(DynamicMessage::decode(find_method(&case.kind.pool, &call.method).unwrap().input(), &*call.request).unwrap())
    }

    #[test]
    fn the_mask_is_spelt_as_the_service_wants_it() {
        let mut case = Case::new(json!({}));
        let paths = |case: &Case| message::text(&update_request(case, true).unwrap(), "update_mask.paths").unwrap();
        assert_eq!(paths(&case), r#"["display_name","tuning.threads"]"#);
        let mask = &mut case.kind.definition.methods.mask;
        (mask.camel_case, mask.prefix) = (true, "widget.".into());
        assert_eq!(paths(&case), r#"["widget.displayName","widget.tuning.threads"]"#);
    }

    #[test]
    fn options_come_from_the_spec_and_force_is_never_implied() {
        for (reason, force) in [("urgent", Some("true")), ("routine", None)] {
            let request = update_request(&Case::new(json!({"reason": reason})), true).unwrap();
            let texts = ["widget.size", "reason", "force"].map(|path| message::text(&request, path));
            assert_eq!(texts.each_ref().map(Option::as_deref), [Some("2"), Some(reason), force]);
        }
    }

    #[test]
    fn a_bad_option_is_left_out_when_the_spec_need_not_be_valid() {
        let case = Case::new(json!({"reason": {"name": "unresolved"}}));
        assert!(matches!(update_request(&case, true), Err(RequestError::Field { .. })));
        assert_eq!(message::text(&update_request(&case, false).unwrap(), "reason"), None);
    }
}
