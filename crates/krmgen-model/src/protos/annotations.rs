//! The `google.api` annotations, as plain values.

use prost_reflect::{DynamicMessage, FieldDescriptor, MessageDescriptor, MethodDescriptor, ReflectMessage};
use prost_reflect::{ServiceDescriptor, Value};

use crate::config::Format;

pub(super) fn extension(options: &DynamicMessage, name: &str) -> Option<Value> {
    let extension = options.descriptor().parent_pool().get_extension_by_name(name)?;
    options.extensions().find(|(set, _)| set.number() == extension.number()).map(|(_, value)| value.clone())
}

fn text(message: &DynamicMessage, field: &str) -> Option<String> {
    message.get_field_by_name(field)?.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
}

fn list(message: &DynamicMessage, field: &str) -> Vec<Value> {
    message.get_field_by_name(field).and_then(|value| value.as_list().map(<[Value]>::to_vec)).unwrap_or_default()
}

/// `google.api.resource`.
#[derive(Clone, Debug, Default)]
pub struct ResourceAnnotation {
    pub resource_type: Option<String>,
    pub patterns: Vec<String>,
    pub name_field: Option<String>,
}

pub fn resource(message: &MessageDescriptor) -> Option<ResourceAnnotation> {
    let annotation = extension(&message.options(), "google.api.resource")?;
    let annotation = annotation.as_message()?;
    Some(ResourceAnnotation {
        resource_type: text(annotation, "type"),
        patterns: list(annotation, "pattern").iter().filter_map(Value::as_str).map(str::to_owned).collect(),
        name_field: text(annotation, "name_field"),
    })
}

/// `google.api.FieldBehavior`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Behavior {
    Optional = 1,
    Required = 2,
    OutputOnly = 3,
    InputOnly = 4,
    Immutable = 5,
    UnorderedList = 6,
}

pub fn has_behavior(field: &FieldDescriptor, behavior: Behavior) -> bool {
    let behaviors = extension(&field.options(), "google.api.field_behavior");
    behaviors.as_ref().and_then(Value::as_list).is_some_and(|list| list.contains(&Value::EnumNumber(behavior as i32)))
}

/// The type of `google.api.resource_reference`, which may be `*`.
pub fn reference_type(field: &FieldDescriptor) -> Option<String> {
    text(extension(&field.options(), "google.api.resource_reference")?.as_message()?, "type")
}

/// The format of `google.api.field_info`.
pub fn format(field: &FieldDescriptor) -> Option<Format> {
    let info = extension(&field.options(), "google.api.field_info")?;
    match info.as_message()?.get_field_by_name("format")?.as_enum_number()? {
        1 => Some(Format::Uuid),
        2 => Some(Format::Ipv4),
        3 => Some(Format::Ipv6),
        4 => Some(Format::Ip),
        _ => None,
    }
}

pub fn is_redacted(field: &FieldDescriptor) -> bool {
    field.options().get_field_by_name("debug_redact").is_some_and(|flag| flag.as_bool() == Some(true))
}

pub fn default_host(service: &ServiceDescriptor) -> Option<String> {
    extension(&service.options(), "google.api.default_host")?.as_str().map(str::to_owned)
}

/// Whether the method's protos were converted from a description of a REST API, by `krmgen import` or by its owner.
pub fn is_rest_only(method: &MethodDescriptor) -> bool {
    extension(&method.parent_service().options(), "krmgen.rest_only") == Some(Value::Bool(true))
        || method.parent_service().methods().any(|sibling| operation_service(&sibling).is_some())
}

/// `google.cloud.operation_service`: the service that polls this method's operations.
pub fn operation_service(method: &MethodDescriptor) -> Option<String> {
    extension(&method.options(), "google.cloud.operation_service")?.as_str().map(str::to_owned)
}

/// The message that `google.longrunning.operation_info` names in `field`, such as `response_type`.
pub fn operation_type(method: &MethodDescriptor, field: &str) -> Option<MessageDescriptor> {
    let name = text(extension(&method.options(), "google.longrunning.operation_info")?.as_message()?, field)?;
    let in_package = format!("{}.{name}", method.parent_service().package_name());
    [in_package, name].iter().find_map(|name| method.parent_pool().get_message_by_name(name))
}

pub fn is_polling_method(method: &MethodDescriptor) -> bool {
    extension(&method.options(), "google.cloud.operation_polling_method") == Some(Value::Bool(true))
}

/// `google.cloud.OperationResponseMapping`.
#[derive(Clone, Copy)]
pub enum OperationField {
    Name = 1,
    Status = 2,
    ErrorCode = 3,
}

pub fn is_operation_field(field: &FieldDescriptor, role: OperationField) -> bool {
    extension(&field.options(), "google.cloud.operation_field") == Some(Value::EnumNumber(role as i32))
}
