//! The settings that choose the methods, and lay out their requests.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{OperationConfig, Switch, UpdateStyleConfig};

/// The methods, where they are not standard. `false` leaves one out.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct MethodsConfig {
    /// Reads the resource. It may be a List, in which the resource is looked for unless the request names it.
    pub get: Option<MethodConfig>,
    /// Reads the resources under a parent.
    pub list: Option<Switch<MethodConfig>>,
    /// Whether List leaves fields out, so that it serves only to find names. Inferred where its items are of another message.
    pub lists_stubs: bool,
    /// With `false`, the resource exists by itself.
    pub create: Option<Switch<MethodConfig>>,
    /// Without it, an edit blocks.
    pub update: Option<Switch<MethodConfig>>,
    /// Without it, deleting the object releases the resource.
    pub delete: Option<Switch<MethodConfig>>,
    /// Whether `delete` is sent only with the `force-destroy` annotation. Otherwise the resource is kept.
    pub delete_needs_force: bool,
    /// Brings back a soft-deleted resource whose name an object asks for. It is used only if set, and never for a credential.
    pub undelete: Option<Switch<MethodConfig>>,
    /// Methods of their own for some fields. They run in order, after the inferred ones and before Update.
    pub routes: Vec<RouteConfig>,
    /// Edits for which the resource must be stopped.
    pub stop_for: Option<super::lives::StopConfig>,
    /// The method that reads an operation. Inferred.
    pub poll: Option<String>,
    /// How to follow an operation, over what is inferred. With `false`, a write has ended once it has replied.
    pub operation: Option<Switch<OperationConfig>>,
    /// What an Update with no mask does with the fields that its JSON leaves out. Inferred from its verb and its comment.
    pub update_style: Option<UpdateStyleConfig>,
    /// Further methods that the hooks call.
    pub extra: Vec<String>,
}

/// One method.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct MethodConfig {
    /// `Method`, `Service.Method`, or the full name.
    pub name: Option<String>,
    /// What goes in fields of the request, over what is inferred.
    pub request: BTreeMap<String, InputConfig>,
}

/// A method that changes some fields.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct RouteConfig {
    /// The proto paths that it changes, through singular messages. A field goes by the nearest route above it. Where no route `sets` a nested field's value, Update does.
    pub fields: Vec<String>,
    /// `Method`, `Service.Method`, or the full name.
    pub name: String,
    /// What goes in fields of the request, over what is inferred.
    #[serde(default)]
    pub request: BTreeMap<String, InputConfig>,
    /// The value that the method gives its one field: a flag, an enum or a string. Each other value needs a route of its own.
    pub sets: Option<Value>,
    /// Whether it runs before the routes that are inferred.
    #[serde(default)]
    pub first: bool,
}

/// What goes in a field.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub enum InputConfig {
    /// Nothing, whatever is inferred.
    None,
    /// The resource's name.
    Name,
    /// The name of its parent.
    Parent,
    /// The last segment of its name.
    Id,
    /// The resource.
    Body,
    /// The update mask.
    Mask,
    /// An id by which the service can tell a repeated request.
    RequestId,
    /// The etag of the last read.
    Etag,
    /// True with the `force-destroy` annotation.
    Force,
    /// In a poll: the operation's name.
    Operation,
    /// The value of the object's annotation of this name, under the project's domain.
    Annotation(String),
    /// A variable of the name.
    Variable(String),
    /// Text that may hold `{id}`, `{shortId}`, `{parent}`, `{escapedParent}`, variables of the name and top-level fields.
    Text(String),
    /// One of several such texts, by the value of a spec field.
    TextBy {
        /// The path under `spec`.
        spec: String,
        /// The text for each value.
        cases: BTreeMap<String, String>,
        /// The text for any other value, or none.
        otherwise: String,
    },
    /// The value at a proto path of the resource.
    Field(String),
    /// In a route: the elements that an edit adds to this top-level list. A singular field takes one at a time.
    Added(String),
    /// The same for those that it removes. A string takes the element's field of the same name.
    Removed(String),
    /// The value at a path under `spec`.
    Spec(String),
    /// A constant, as proto JSON.
    Value(Value),
    /// True with the `force-destroy` annotation, or when a spec field has a value.
    ForceWhen {
        /// The path under `spec`.
        spec: String,
        /// The value that forces.
        equals: Value,
    },
}

/// How the service wants its update mask.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct MaskConfig {
    /// Whether paths have JSON names, not proto names.
    pub camel_case: bool,
    /// Text before each path, such as `book.`.
    pub prefix: String,
    /// Proto paths of messages that the mask must not name whole, but by their fields.
    pub descend: Vec<String>,
    /// Proto paths of messages beneath which the mask names only leaves, at any depth. `*` is the whole resource.
    pub leaves: Vec<String>,
    /// Fields of Update's request, filled from the spec, that take effect only when the mask names them.
    pub options: Vec<String>,
    /// Whether each call may change only one path. It holds for a merge patch too.
    pub one_at_a_time: bool,
    /// The only top-level fields that Update takes. The others become immutable.
    pub only: Vec<String>,
}

/// An error that means that the resource does not exist.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AbsenceConfig {
    /// Such as `PERMISSION_DENIED`.
    pub code: String,
    /// Text that the error's message must hold. Give it wherever you can: a real denial is not an absence.
    pub message: Option<String>,
}

/// An error that means that a write has to wait.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct BusyConfig {
    /// Such as `FAILED_PRECONDITION`.
    pub code: String,
    /// Text that the error's message must hold. Give it wherever you can: a mistake in the spec does not pass with time.
    pub message: Option<String>,
}

/// What marks a deleted resource.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct SoftDeleteConfig {
    /// The proto path.
    pub field: Option<String>,
    /// The enum values that mean deleted. With none, the field being set does.
    pub values: Vec<String>,
}
