//! What a request says, read back through its method's definition.

use std::sync::Arc;

use krmgen_definition::{IdSource, Input, Transport, Words, parent_in};
use krmgen_kind::{NamePattern, ResourceName};
use prost_reflect::{DynamicMessage, MessageDescriptor, ReflectMessage, Value};
use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use crate::catalog::{Handler, Verb};
use crate::{contract, fields};

/// Stands for an id that the service is yet to pick, and for any id in the parent of a List.
pub const ANY: &str = "-";

/// An INVALID_ARGUMENT error, with a violation for each of `fields`.
pub fn invalid(fields: &[impl AsRef<str>], description: &str) -> Status {
    let fields: Vec<_> = fields.iter().map(AsRef::as_ref).collect();
    let mut details = ErrorDetails::new();
    for field in &fields {
        details.add_bad_request_violation(*field, description);
    }
    Status::with_error_details(Code::InvalidArgument, format!("{}: {description}", fields.join(", ")), details)
}

/// A request as a transport has decoded it.
#[derive(Clone)]
pub struct Sent {
    pub message: DynamicMessage,
    /// For a merge patch, the same request as JSON, which alone shows what it leaves out.
    pub merge_patch: Option<serde_json::Value>,
}

pub struct Request {
    pub handler: Arc<Handler>,
    message: DynamicMessage,
    /// As much of the resource as the request carries.
    pub body: DynamicMessage,
    /// For List, the name of a member with the id [`ANY`].
    pub name: ResourceName,
    pub transport: Transport,
    /// The part of a merge patch that is the resource.
    pub merge_patch: Option<serde_json::Value>,
    /// For a Get that several kinds share, what it names of each. They are sides of one resource.
    pub sides: Vec<ResourceName>,
    /// A list of names that the method sets, even if it is an output to all others.
    pub names: Option<String>,
}

impl Request {
    /// Fails if the request names nothing of the handler's kind.
    pub fn read(handler: &Arc<Handler>, sent: &Sent, transport: Transport) -> Result<Self, Status> {
        let message = &sent.message;
        let mut body = body(handler, message);
        let words = words(handler, message, &body)?;
        for field in fields_in_texts(handler) {
            words.get(&field).inspect(|value| fields::set_text(&mut body, &field, value));
        }
        let name = NameParts { handler, message, body: &body, words: &words }.name()?;
        let merge_patch = sent.merge_patch.as_ref().zip(handler.method.field_for(&Input::Body));
        let merge_patch = merge_patch.map(|(json, path)| member(json, &message.descriptor(), path).clone());
        Ok(Self {
            handler: handler.clone(),
            message: message.clone(),
            body,
            name,
            transport,
            merge_patch,
            sides: Vec::new(),
            names: None,
        })
    }

    pub fn with_sides(self, sides: Vec<ResourceName>) -> Self {
        Self { sides, ..self }
    }

    /// The name to log, and to match faults with.
    pub fn subject(&self) -> String {
        match self.handler.verb {
            Verb::List => self.name.parent().map(|parent| parent.to_string()).unwrap_or_default(),
            _ => self.name.to_string(),
        }
    }

    /// The field that takes `input`, else the one with its usual name: other clients send what ours does not.
    pub fn field<'a>(&'a self, input: &Input, usual: &'a str) -> &'a str {
        self.handler.method.field_for(input).unwrap_or(usual)
    }

    pub fn text(&self, input: &Input, usual: &str) -> Option<String> {
        fields::text(&self.message, self.field(input, usual))
    }

    /// The id, with all that the request has around it.
    pub fn spelt_id(&self) -> String {
        let has_id = |input: &Input| matches!(input, Input::Text(it) if it.usual.words().any(|word| word == "id"));
        let field = self.handler.method.request.iter().find(|(_, input)| has_id(input));
        field.and_then(|(path, _)| text_at(&self.message, path)).unwrap_or_else(|| self.name.id().to_owned())
    }

    /// None if the request has no such field.
    pub fn flag(&self, field: &str) -> Option<bool> {
        fields::descriptor(&self.message.descriptor(), field)?;
        Some(fields::text(&self.message, field).is_some_and(|text| text == "true"))
    }

    pub fn force(&self) -> Option<bool> {
        let mapped = self.handler.method.request.iter().find(|(_, input)| matches!(input, Input::Force { .. }));
        self.flag(mapped.map_or("force", |(field, _)| field))
    }

    /// The paths as they are spelt. None if the method takes no mask, or the kind sends none and this request has none.
    pub fn mask(&self) -> Option<Vec<String>> {
        let usual = || fields::get(&self.message, "update_mask").map(|_| "update_mask");
        let field = self.handler.method.field_for(&Input::Mask).or_else(usual)?;
        Some(match fields::get(&self.message, field) {
            Some(Value::String(paths)) => paths.split_terminator(',').map(str::to_owned).collect(),
            Some(Value::Message(mask)) => {
                let paths = fields::get(mask, "paths").and_then(Value::as_list).unwrap_or_default();
                paths.iter().filter_map(Value::as_str).map(str::to_owned).collect()
            }
            _ => Vec::new(),
        })
    }

    /// The proto paths that the method can carry.
    pub fn carried(&self) -> Vec<String> {
        let paths = self.handler.method.request.values().flat_map(|input| match input {
            Input::Body => self.handler.kind.message.fields().map(|field| field.name().to_owned()).collect(),
            Input::Field(path) | Input::Added(path) | Input::Removed(path) => vec![path.clone()],
            _ => Vec::new(),
        });
        let set = self.handler.sets().map(|(field, _)| field.clone());
        paths.chain(set).chain(fields_in_texts(&self.handler)).collect()
    }

    /// For a method that adds elements to a list or removes some: that list, and what it then holds.
    pub fn edited_list(&self, old: &DynamicMessage) -> Result<Option<(&str, Value)>, Status> {
        let edit = self.handler.method.request.iter().find_map(|(field, input)| match input {
            Input::Added(list) => Some((field, list, true)),
            Input::Removed(list) => Some((field, list, false)),
            _ => None,
        });
        let Some((field, list, adds)) = edit else { return Ok(None) };
        let mut elements = fields::get(old, list).and_then(Value::as_list).unwrap_or_default().to_vec();
        let holds_text = fields::descriptor(&old.descriptor(), list).is_some_and(|it| it.kind().as_message().is_none());
        let key = field.rsplit('.').next().unwrap_or_default();
        for sent in fields::get(&self.message, field).cloned().iter_mut().flat_map(fields::elements) {
            let wrapped = sent.as_message().filter(|_| holds_text).and_then(|wrapper| wrapper.fields().next());
            let sent = wrapped.map_or(&*sent, |(_, text)| text);
            let is_meant = |it: &Value| it == sent || it.as_message().and_then(|it| fields::get(it, key)) == Some(sent);
            match (elements.iter().position(is_meant), adds) {
                (None, true) => elements.push(sent.clone()),
                (Some(index), false) => drop(elements.remove(index)),
                (Some(_), true) => return Err(invalid(&[field], "it is a member already")),
                (None, false) => return Err(invalid(&[field], "it is no member")),
            }
        }
        Ok(Some((list, Value::List(elements))))
    }

    /// Whether the request has one of these proto paths, or the wrapper that only an empty one of them would leave.
    pub fn speaks_of(&self, paths: &[String]) -> bool {
        let is_own = |wrapper: &str| {
            let mut others = self.handler.siblings().flat_map(|other| other.request.keys()).peekable();
            others.peek().is_some() && !others.any(|other| fields::within(other, wrapper))
        };
        let mut wrappers = self.handler.method.request.keys().filter_map(|key| Some(key.rsplit_once('.')?.0));
        paths.iter().any(|path| fields::get(&self.body, path).is_some())
            || wrappers.any(|wrapper| fields::get(&self.message, wrapper).is_some() && is_own(wrapper))
    }

    /// Refuses the request for these proto paths of the resource, if there are any.
    pub fn refuse(&self, paths: &[String], description: &str) -> Result<(), Status> {
        let method = &self.handler.method;
        let in_request = |path: &String| match method.field_for(&Input::Field(path.clone())) {
            Some(field) => field.to_owned(),
            None => fields::join(method.field_for(&Input::Body).unwrap_or_default(), path),
        };
        let fields: Vec<_> = paths.iter().map(in_request).collect();
        if fields.is_empty() { Ok(()) } else { Err(invalid(&fields, description)) }
    }

    /// Checks the request's own fields. Those of the resource are checked once it is known which of them it sets.
    pub fn check_required(&self) -> Result<(), Status> {
        if self.message.descriptor() == self.handler.kind.message {
            return Ok(());
        }
        let inputs = &self.handler.method.request;
        let is_resource = |path: &str| {
            let held = fields::descriptor(&self.message.descriptor(), path).and_then(|f| fields::singular_message(&f));
            held.as_ref() == Some(&self.handler.kind.message) || matches!(inputs.get(path), Some(Input::Field(_)))
        };
        contract::check_required(&self.message, |path| !is_resource(path), |path| self.handler.may_lack(path))
    }
}

/// What the JSON of a `message` has at a proto path. Null if it has nothing there.
fn member<'a>(json: &'a serde_json::Value, message: &MessageDescriptor, path: &str) -> &'a serde_json::Value {
    let (head, rest) = path.split_once('.').unwrap_or((path, ""));
    let Some(field) = message.get_field_by_name(head) else { return json };
    let inner = json.get(field.json_name()).unwrap_or(&json[head]);
    fields::singular_message(&field).map_or(inner, |held| member(inner, &held, rest))
}

fn body(handler: &Handler, message: &DynamicMessage) -> DynamicMessage {
    let sent = match handler.method.field_for(&Input::Body) {
        Some("") => Some(message),
        Some(field) => fields::get(message, field).and_then(Value::as_message),
        None => None,
    };
    let mut body = sent.cloned().unwrap_or_else(|| DynamicMessage::new(handler.kind.message.clone()));
    for (field, input) in &handler.method.request {
        let (holder, field) = fields::enter_list(message, field);
        if let (Input::Field(path), Some(value)) = (input, fields::get(holder, field)) {
            fields::set(&mut body, path, Some(value.clone()));
        }
    }
    if let Some((field, value)) = handler.sets() {
        fields::set_text(&mut body, field, value);
    }
    body
}

/// What was filled into the texts of a request and of its body. Fails if one of the request has another form.
fn words(handler: &Handler, message: &DynamicMessage, body: &DynamicMessage) -> Result<Words, Status> {
    let mut words = Words::new();
    for (path, input) in &handler.kind.definition.identity.fields {
        if let (Input::Text(wording), Some(text)) = (input, fields::text(body, path)) {
            words.extend(wording.capture(&text).unwrap_or_default());
        }
    }
    for (path, input) in &handler.method.request {
        let Input::Text(wording) = input else { continue };
        let found = text_at(message, path).and_then(|text| wording.capture(&text));
        words.extend(found.ok_or_else(|| invalid(&[path], &format!("it must have the form {}", wording.usual.0)))?);
    }
    Ok(words)
}

/// A list may hold a text as its one element.
fn text_at(message: &DynamicMessage, path: &str) -> Option<String> {
    match fields::get(message, path).and_then(Value::as_list) {
        Some([only]) => only.as_str().map(str::to_owned),
        _ => fields::text(message, path),
    }
}

/// The fields of the resource that a route takes within a text.
fn fields_in_texts(handler: &Handler) -> Vec<String> {
    let Verb::Route(fields) = &handler.verb else { return Vec::new() };
    let holds =
        |input: &Input, field: &str| matches!(input, Input::Text(it) if it.usual.words().any(|word| word == field));
    fields.iter().filter(|field| handler.method.request.values().any(|input| holds(input, field))).cloned().collect()
}

/// Finds the name, whole or in parts, among the fields of the request and then those of its body.
struct NameParts<'a> {
    handler: &'a Handler,
    message: &'a DynamicMessage,
    body: &'a DynamicMessage,
    words: &'a Words,
}

impl NameParts<'_> {
    fn name(&self) -> Result<ResourceName, Status> {
        let Handler { kind, verb, method, .. } = self.handler;
        let identity = &kind.definition.identity;
        let wrong = |description: &str| {
            let inputs = [Input::Name, Input::Parent, Input::Id];
            let mut fields: Vec<_> = inputs.iter().filter_map(|input| method.field_for(input)).collect();
            fields.extend(fields.is_empty().then_some("name"));
            invalid(&fields, description)
        };
        let parse = |name: &str| identity.parse(name).map_err(|error| wrong(&error.to_string()));
        if let Some(name) = self.in_request(&Input::Name) {
            return parse(&name);
        }
        let unnamed = *verb == Verb::List || (*verb == Verb::Create && identity.id == IdSource::Server);
        let body_name = self.in_body(&Input::Name);
        let id = self.in_request(&Input::Id).or_else(|| {
            let last_segment = || match identity.parse(body_name.as_ref()?) {
                Ok(name) => Some(name.id().to_owned()),
                Err(_) => Some(body_name.as_ref()?.rsplit('/').next()?.to_owned()),
            };
            // A method with a field for the id does not look for it in the body.
            let in_body = || self.in_body(&Input::Id).or_else(last_segment);
            if unnamed { Some(ANY.to_owned()) } else { in_body().filter(|_| method.field_for(&Input::Id).is_none()) }
        });
        let by_parent = method.field_for(&Input::Parent).is_some() || unnamed;
        if let Some(name) = body_name.filter(|name| !by_parent && name.contains('/')) {
            return parse(&name);
        }
        let names = identity.forms.iter().filter_map(|form| self.assemble(&form.pattern, id.as_deref()));
        names.max_by_key(|name| name.values().count()).ok_or_else(|| {
            let patterns: Vec<_> = identity.forms.iter().map(|form| form.pattern.to_string()).collect();
            wrong(&format!("the request must give a name of the form {}", patterns.join(" or ")))
        })
    }

    fn assemble(&self, pattern: &NamePattern, id: Option<&str>) -> Option<ResourceName> {
        let given = |input: &Input| self.in_request(input).or_else(|| self.in_body(input));
        let parent = match (given(&Input::Parent), pattern.parent()) {
            (Some(parent), Some(form)) => Some(form.parse(&parent).ok()?),
            _ => None,
        };
        let lists_all = self.handler.verb == Verb::List && self.handler.method.field_for(&Input::Parent).is_none();
        let value = |variable: &str| {
            let known = if pattern.id_variable() == Some(variable) { id } else { parent.as_ref()?.get(variable) };
            known.map(str::to_owned)
        };
        // Where an id is unique by itself, a request for one resource has no place for its parent.
        let is_untold = |variable: &str| {
            let places = [Input::Parent, Input::Variable(variable.to_owned())];
            let regional = self.handler.kind.definition.endpoint.regional.as_ref();
            let is_in_host = regional.is_some_and(|host| host.contains(&format!("{{{variable}}}")));
            (self.handler.verb != Verb::Create && self.in_request(&Input::Id).is_some() || is_in_host)
                && pattern.id_variable() != Some(variable)
                && places.iter().all(|input| self.handler.method.field_for(input).is_none())
        };
        let values = pattern.variables().map(|variable| {
            let value = value(variable).or_else(|| given(&Input::Variable(variable.to_owned())));
            Some((variable, value.or_else(|| (lists_all || is_untold(variable)).then(|| ANY.to_owned()))?))
        });
        let values = values.collect::<Option<std::collections::HashMap<_, _>>>()?;
        let identity = &self.handler.kind.definition.identity;
        let whole_id = id.filter(|id| *id != ANY).map(|id| identity.whole_id(id, |name| values.get(name).cloned()));
        let values: std::collections::HashMap<_, _> =
            values.into_iter().chain(pattern.id_variable().zip(whole_id)).collect();
        pattern.format(|variable| values.get(variable).map(String::as_str)).ok()
    }

    fn in_request(&self, input: &Input) -> Option<String> {
        let in_text = || match input {
            Input::Id => self.words.get("id").or(self.words.get("shortId")).cloned(),
            Input::Parent => parent_in(self.words),
            Input::Variable(variable) => self.words.get(variable).cloned(),
            _ => None,
        };
        let place = self.handler.method.field_for(input).map(|field| fields::enter_list(self.message, field));
        place.and_then(|(holder, field)| fields::text(holder, field)).or_else(in_text)
    }

    fn in_body(&self, input: &Input) -> Option<String> {
        let mut paths = self.handler.kind.definition.identity.fields.iter().filter(|(_, held)| *held == input);
        paths.find_map(|(path, _)| fields::text(self.body, path))
    }
}
