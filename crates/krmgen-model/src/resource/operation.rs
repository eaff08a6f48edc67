//! Which replies are operations, and how to follow one to its end.

use krmgen_definition::{Glob, HttpRule, Input, Method, OperationError, OperationRules, TemplatePart};
use krmgen_kind::{NamePattern, Segment};
use prost_reflect::{FieldDescriptor, Kind, MessageDescriptor, MethodDescriptor};

use super::requests::{self, Inputs};
use super::{Resource, is_google, is_string, is_unary, services_near};
use crate::protos::annotations::{self, OperationField};

/// The operation of the AIPs. Its poll method is mixed into each service, and so is in no API's own protos.
pub const STANDARD: &str = "google.longrunning.Operation";
pub const STANDARD_POLL: &str = "google.longrunning.Operations.GetOperation";

const DONE: &[&str] = &["DONE", "SUCCEEDED", "SUCCESS", "SUCCESSFUL", "COMPLETED", "COMPLETE", "FINISHED", "FULFILLED"];
const FAILED: &[&str] =
    &["FAILED", "FAILURE", "ERROR", "ERRORED", "CANCELLED", "CANCELED", "ABORTED", "TIMED_OUT", "REJECTED"];
const HANDLES: &[&str] = &["operation", "operation_id", "operation_name", "async_operation_id", "job_id", "task_id"];

/// Where a reply holds an operation.
pub struct Handle {
    /// The proto path. The empty path is the reply itself.
    pub path: String,
    /// None where the reply has only the operation's name.
    pub message: Option<MessageDescriptor>,
}

/// What the reply of a write gives to follow, if the write may go on after it. `known` is what a poll returns.
pub fn handle(
    method: &MethodDescriptor,
    resource: &MessageDescriptor,
    known: Option<&MessageDescriptor>,
) -> Option<Handle> {
    let reply = method.output();
    if reply == *resource {
        return None;
    }
    let is_one = |message: &MessageDescriptor| message != resource && (known == Some(message) || is_operation(message));
    if let Some((path, message)) = find_within(&reply, is_one) {
        return Some(Handle { path, message: Some(message) });
    }
    let named = HANDLES.iter().find(|name| reply.get_field_by_name(name).is_some_and(|field| is_string(&field)));
    named.map(|name| Handle { path: (*name).to_owned(), message: None })
}

/// The message itself if it is wanted, else the first of its singular fields that is.
fn find_within(
    message: &MessageDescriptor,
    is_wanted: impl Fn(&MessageDescriptor) -> bool,
) -> Option<(String, MessageDescriptor)> {
    let singular = message.fields().filter(|field| !field.is_list() && !field.is_map());
    let inner = singular.filter_map(|field| Some((field.name().to_owned(), field.kind().as_message()?.clone())));
    std::iter::once((String::new(), message.clone())).chain(inner).find(|(_, message)| is_wanted(message))
}

fn is_operation(message: &MessageDescriptor) -> bool {
    message.name().ends_with("Operation")
        || state_field(message).is_some_and(|state| state.kind() == Kind::Bool || !ends(&state, DONE).is_empty())
}

/// The operation that a poll method returns, bare or wrapped.
pub fn polled_by(poll: &MethodDescriptor) -> MessageDescriptor {
    find_within(&poll.output(), is_operation).map_or_else(|| poll.output(), |(_, message)| message)
}

/// The method that reads the operations which `write` starts, if exactly one does.
pub fn poll_method(write: &MethodDescriptor, handle: &Handle) -> Option<MethodDescriptor> {
    poll_method_because(write, handle).map(|(poll, _)| poll)
}

/// The same, with the evidence.
pub fn poll_method_because(write: &MethodDescriptor, handle: &Handle) -> Option<(MethodDescriptor, &'static str)> {
    let pool = write.parent_pool();
    let message = handle.message.as_ref()?;
    if message.full_name() == STANDARD {
        let (service, name) = STANDARD_POLL.rsplit_once('.')?;
        let found = pool.get_service_by_name(service)?.methods().find(|method| method.name() == name);
        return found.zip(Some("it is the standard poll of a google.longrunning.Operation"));
    }
    if let Some(service) = annotations::operation_service(write) {
        let service = pool.get_service_by_name(&format!("{}.{service}", write.parent_service().package_name()))?;
        return service
            .methods()
            .find(annotations::is_polling_method)
            .zip(Some("`operation_service` names its service"));
    }
    let reads_it = |method: &MethodDescriptor| {
        method.name().starts_with("Get")
            && is_unary(method)
            && requests::body_field(&method.output(), message).is_some()
    };
    let services = services_near(message);
    let readers = services.iter().flat_map(|service| service.methods().filter(reads_it).collect::<Vec<_>>());
    let mut readers: Vec<_> = readers.collect();
    // A Get that takes long returns an operation too, and several services may each have a poll.
    let asks_for_it = |method: &MethodDescriptor| method.input().name().contains(message.name());
    let is_beside =
        |method: &MethodDescriptor| method.parent_service().package_name() == write.parent_service().package_name();
    let is_its_own = |method: &MethodDescriptor| method.parent_service().package_name() == message.package_name();
    let narrowings: [&dyn Fn(&MethodDescriptor) -> bool; 3] = [&asks_for_it, &is_beside, &is_its_own];
    for fits in narrowings.into_iter().filter(|_| !is_google(message.package_name())) {
        if readers.iter().any(fits) {
            readers.retain(fits);
        }
    }
    readers.pop().filter(|_| readers.is_empty()).zip(Some("it is the only Get that returns the operation"))
}

/// The method beside `poll` that is named for waiting, and that takes its request and gives its reply.
pub fn wait_method(poll: &MethodDescriptor) -> Option<MethodDescriptor> {
    let name = format!("Wait{}", poll.name().strip_prefix("Get")?);
    let wait = poll.parent_service().methods().find(|method| method.name() == name && is_unary(method))?;
    let has_twin = |field: FieldDescriptor| {
        wait.input().get_field(field.number()).is_some_and(|it| it.name() == field.name() && it.kind() == field.kind())
    };
    (wait.output() == poll.output() && poll.input().fields().all(has_twin)).then_some(wait)
}

/// All that the protos show. What they do not is left empty, and [`gap`] names it.
pub fn infer(resource: &Resource, poll: &MethodDescriptor) -> OperationRules {
    let message = polled_by(poll);
    let (request, name_form) = poll_request(resource, poll).unwrap_or_default();
    let own_id = format!("{}_id", heck::AsSnakeCase(message.name()));
    let name = annotated(&message, OperationField::Name).or_else(|| {
        let by_id =
            || ["id", &own_id].iter().find_map(|name| message.get_field_by_name(name).filter(super::plain::is_key));
        // Where resources go by ids, a `name` is a title.
        by_id().filter(|_| resource.plain.is_some()).or_else(|| string_among(&message, &["name", "id", &own_id]))
    });
    let state = state_field(&message).or_else(|| end_time(&message));
    let target = target_field(&message, resource).map(|field| field.name().to_owned());
    let in_metadata = id_in_metadata(resource, &message).filter(|_| target.is_none());
    OperationRules {
        message: message.full_name().to_owned(),
        poll: Method { name: poll.full_name().to_owned(), request, items: None },
        name: name.map(|field| field.name().to_owned()).unwrap_or_default(),
        name_form,
        done: state.iter().flat_map(|state| ends(state, DONE)).collect(),
        failed: state.iter().flat_map(|state| ends(state, FAILED)).collect(),
        state: state.map(|field| field.name().to_owned()).unwrap_or_default(),
        error: error_fields(&message),
        target: target.or(in_metadata.as_ref().map(|_| "metadata".to_owned())),
        target_id: in_metadata.map(|field| field.full_name().to_owned()),
    }
}

/// What [`infer`] goes by, for each key of `methods.operation`.
pub fn rule_for(key: &str, message: &MessageDescriptor) -> &'static str {
    match key {
        "name" if annotated(message, OperationField::Name).is_some() => "its `operation_field` is NAME",
        "name" => "looked for a string called `name` or `id`, or named like the operation's id",
        "state" if annotated(message, OperationField::Status).is_some() => "its `operation_field` is STATUS",
        "state" => "looked for a flag `done`, then for an enum `status` or `state`",
        "done" => "looked for states such as DONE, SUCCEEDED and COMPLETED",
        "failed" => "looked for states such as FAILED, ERROR and CANCELLED",
        "error" => "looked for `error`, `error_message` and `errors`, and for an `operation_field` of ERROR_CODE",
        _ => "looked for the resource, then for an Any called `response`, then for a string named like a target",
    }
}

/// The key of `methods.operation` that would have to be set before these rules can be followed.
pub fn gap(rules: &OperationRules, message: &MessageDescriptor) -> Option<&'static str> {
    let state = crate::schema::resolve(message, &rules.state).and_then(|mut path| path.pop());
    match state {
        _ if rules.poll.field_for(&Input::Operation).is_none() => Some("request"),
        _ if rules.name.is_empty() => Some("name"),
        None => Some("state"),
        Some(state) if !matches!(state.kind(), Kind::Bool | Kind::Message(_)) && rules.done.is_empty() => Some("done"),
        // Every operation would pass for a success.
        _ if rules.failed.is_empty() && rules.error == OperationError::default() => Some("error"),
        _ => None,
    }
}

fn annotated(message: &MessageDescriptor, role: OperationField) -> Option<FieldDescriptor> {
    message.fields().find(|field| annotations::is_operation_field(field, role))
}

fn string_among(message: &MessageDescriptor, names: &[&str]) -> Option<FieldDescriptor> {
    names.iter().find_map(|name| message.get_field_by_name(name).filter(is_string))
}

fn state_field(message: &MessageDescriptor) -> Option<FieldDescriptor> {
    let flag = || message.get_field_by_name("done").filter(|field| field.kind() == Kind::Bool);
    let is_enum = |field: &FieldDescriptor| field.kind().as_enum().is_some() && !field.is_list();
    let state = || ["status", "state"].iter().find_map(|name| message.get_field_by_name(name).filter(is_enum));
    annotated(message, OperationField::Status).or_else(flag).or_else(state)
}

/// A time that is set at the end.
fn end_time(message: &MessageDescriptor) -> Option<FieldDescriptor> {
    let is_time = |field: &FieldDescriptor| {
        field.kind().as_message().is_some_and(|it| it.full_name() == "google.protobuf.Timestamp")
    };
    ["finished_at", "completed_at", "end_time"].iter().find_map(|name| message.get_field_by_name(name).filter(is_time))
}

/// The values of an enum that are one of `words`, after the prefix that all its values share.
fn ends(state: &FieldDescriptor, words: &[&str]) -> Vec<String> {
    let Kind::Enum(values) = state.kind() else { return Vec::new() };
    let prefix = values.default_value().name().trim_end_matches("UNSPECIFIED").trim_end_matches("UNKNOWN").to_owned();
    let is_among = |name: &String| words.contains(&name.strip_prefix(&prefix).unwrap_or(name));
    values.values().map(|value| value.name().to_owned()).filter(is_among).collect()
}

fn error_fields(message: &MessageDescriptor) -> OperationError {
    let named = ["error", "error_message", "errors", "failure_reason"].iter().find_map(|name| error_at(message, name));
    let mut error = named.or_else(|| error_at(message, "status").filter(|it| it.status.is_some())).unwrap_or_default();
    error.http_code = annotated(message, OperationField::ErrorCode).map(|field| field.name().to_owned());
    error
}

/// How to read the error at a proto path of the operation. None if it has no form that is known.
pub fn error_at(operation: &MessageDescriptor, path: &str) -> Option<OperationError> {
    let field = crate::schema::resolve(operation, path)?.pop()?;
    let details = |path: String| Some(OperationError { details: Some(path), ..OperationError::default() });
    match field.kind() {
        Kind::String => details(path.to_owned()),
        Kind::Message(error) if error.full_name() == "google.rpc.Status" && !field.is_list() => {
            Some(OperationError { status: Some(path.to_owned()), ..OperationError::default() })
        }
        Kind::Message(error) if string_among(&error, &["message"]).is_some() => details(path.to_owned()),
        Kind::Message(_) if !field.is_list() && !path.ends_with(".errors") => {
            error_at(operation, &format!("{path}.errors"))
        }
        _ => None,
    }
}

/// The field for the id in `CreateXMetadata`, which the operation's `metadata` then holds.
pub fn id_in_metadata(resource: &Resource, operation: &MessageDescriptor) -> Option<FieldDescriptor> {
    let (plain, create) = (resource.plain.as_ref()?, resource.create.as_ref()?);
    operation
        .get_field_by_name("metadata")?
        .kind()
        .as_message()
        .filter(|any| any.full_name() == "google.protobuf.Any")?;
    let name = format!("{}Metadata", create.input().full_name().strip_suffix("Request")?);
    let metadata = create.parent_pool().get_message_by_name(&name)?;
    plain.key.as_ref().ok()?.id.names.iter().find_map(|name| metadata.get_field_by_name(name))
}

fn target_field(operation: &MessageDescriptor, resource: &Resource) -> Option<FieldDescriptor> {
    let whole = requests::body_field(operation, &resource.message).and_then(|name| operation.get_field_by_name(&name));
    let is_any =
        |field: &FieldDescriptor| field.kind().as_message().is_some_and(|any| any.full_name() == "google.protobuf.Any");
    let own_id = format!("{}_id", heck::AsSnakeCase(resource.noun()));
    whole
        .or_else(|| operation.get_field_by_name("response").filter(is_any))
        .or_else(|| string_among(operation, &["target_link", "target", "resource_name", "resource_id", &own_id]))
}

/// What the poll's request takes, and the form of a whole name if it takes one.
fn poll_request(resource: &Resource, poll: &MethodDescriptor) -> Option<(Inputs, Option<NamePattern>)> {
    let only = |field: &str| Inputs::from([(field.to_owned(), Input::Operation)]);
    let Some(rule) = HttpRule::of(poll).into_iter().next().filter(|rule| rule.path.variables().next().is_some()) else {
        let request = poll.input();
        let is_handle =
            |field: &FieldDescriptor| is_string(field) || resource.plain.is_some() && super::plain::is_key(field);
        let strings: Vec<_> = request.fields().filter(is_handle).collect();
        return Some((only(strings.first().filter(|_| strings.len() == 1)?.name()), None));
    };
    let (last, globs) = rule.path.variables().last()?;
    let mut inputs = only(last);
    for pair in rule.path.parts.windows(2) {
        if let [TemplatePart::Fixed(Glob::Word(collection)), TemplatePart::Variable { field, .. }] = pair
            && field != last
        {
            inputs.insert(field.clone(), Input::Variable(variable_after(resource, collection)?.to_owned()));
        }
    }
    let is_filled = rule.path.variables().all(|(field, _)| inputs.contains_key(field));
    is_filled.then(|| (inputs, name_form(resource, globs)))
}

/// Such as `projects/{project}/operations/{operation}`, in the variables of the resource's own name.
fn name_form(resource: &Resource, globs: &[Glob]) -> Option<NamePattern> {
    let (parent, [Glob::Word(operations), Glob::One]) = globs.split_last_chunk()? else { return None };
    let mut form = String::new();
    for pair in parent.chunks(2) {
        let [Glob::Word(collection), Glob::One] = pair else { return None };
        form.extend([collection, "/{", variable_after(resource, collection)?, "}/"]);
    }
    format!("{form}{operations}/{{operation}}").parse().ok()
}

fn variable_after<'a>(resource: &'a Resource, collection: &str) -> Option<&'a str> {
    resource.patterns.first()?.segments().windows(2).find_map(|pair| match pair {
        [Segment::Literal(word), Segment::Variable(variable)] if word == collection => Some(variable.as_str()),
        _ => None,
    })
}
