//! How to call the service for a kind.

use std::collections::BTreeMap;

use krmgen_kind::call::Code;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{AnnotationEffect, Collection, SideRead, Stop, Vacancy, Wording, is_default};

/// The methods of a kind.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Methods {
    pub get: Method,
    #[serde(skip_serializing_if = "is_default")]
    pub list: Option<Method>,
    /// Whether its items have only some of the resource's fields, perhaps in a message of their own.
    #[serde(skip_serializing_if = "is_default")]
    pub lists_stubs: bool,
    /// Without one, creating is updating.
    #[serde(skip_serializing_if = "is_default")]
    pub create: Option<Method>,
    /// Whether the resource is there with no call to make it: it is a singleton with no Create, or config says so.
    #[serde(skip_serializing_if = "is_default")]
    pub exists_by_itself: bool,
    /// Takes the fields that no route does.
    #[serde(skip_serializing_if = "is_default")]
    pub update: Option<Method>,
    /// Methods of their own for some fields. They run before `update`, in order, one at a time.
    #[serde(skip_serializing_if = "is_default")]
    pub routes: Vec<UpdateRoute>,
    /// Without one, deleting the object releases the resource.
    #[serde(skip_serializing_if = "is_default")]
    pub delete: Option<Method>,
    /// Whether it is released too, unless the object has the `force-destroy` annotation.
    #[serde(skip_serializing_if = "is_default")]
    pub delete_needs_force: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub soft_delete: Option<SoftDelete>,
    #[serde(skip_serializing_if = "is_default")]
    pub mask: Mask,
    #[serde(skip_serializing_if = "is_default")]
    pub stop: Option<Stop>,
    /// Where some forms of the name have other methods than these.
    #[serde(skip_serializing_if = "is_default")]
    pub collections: Vec<Collection>,
    /// Errors of Get and Delete that mean absent, besides NOT_FOUND.
    #[serde(skip_serializing_if = "is_default")]
    pub absent: Vec<Absence>,
    /// Errors of writes that mean that the resource or its parent is busy or in use, besides the usual reasons.
    #[serde(skip_serializing_if = "is_default")]
    pub busy: Vec<Absence>,
    /// What a Get returns for a resource that does not exist, if it succeeds.
    #[serde(skip_serializing_if = "is_default")]
    pub vacancy: Option<Vacancy>,
    /// Whether several objects may name one resource, which then stays while any of them does.
    #[serde(skip_serializing_if = "is_default")]
    pub shared: bool,
    /// They follow each Get that finds the resource.
    #[serde(skip_serializing_if = "is_default")]
    pub side_reads: Vec<SideRead>,
    /// The kind's own annotations, by name under the project's domain, with what each of their values does.
    #[serde(skip_serializing_if = "is_default")]
    pub annotations: BTreeMap<String, BTreeMap<String, AnnotationEffect>>,
    /// Spec fields that act as such annotations do, by their path under `spec`.
    #[serde(skip_serializing_if = "is_default")]
    pub spec_effects: BTreeMap<String, BTreeMap<String, AnnotationEffect>>,
    /// How long after a create a Get may still find nothing.
    #[serde(skip_serializing_if = "is_default")]
    pub create_grace_seconds: u32,
}

impl Methods {
    /// Whether deleting is an update that puts the resource back to its defaults, so that it is still there afterwards.
    pub fn deletes_by_reset(&self) -> bool {
        self.delete.as_ref().zip(self.update.as_ref()).is_some_and(|(delete, update)| delete.name == update.name)
    }

    /// Whether some method is there to change the field at a proto path, or a part of it.
    pub fn can_change(&self, path: &str) -> bool {
        let holds = |outer: &str, inner: &str| {
            inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let mut routed = self.routes.iter().flat_map(|route| &route.fields);
        self.update.is_some() || routed.any(|field| holds(field, path) || holds(path, field))
    }

    /// Each method that the runtime calls for the resource.
    pub fn all(&self) -> impl Iterator<Item = &Method> {
        let undelete = self.soft_delete.iter().flat_map(|marker| &marker.undelete);
        let optional = [&self.list, &self.create, &self.update, &self.delete].into_iter().flatten();
        let routes = self.routes.iter().map(|route| &route.method);
        let side_reads = self.side_reads.iter().map(|read| &read.method);
        [&self.get].into_iter().chain(optional).chain(undelete).chain(routes).chain(side_reads)
    }
}

/// One method, and what its request takes. [`Protocol`](crate::Protocol) has the rest.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Method {
    /// The full name, such as `example.library.v1.Library.GetBook`.
    pub name: String,
    /// What goes in each field of the request, by dotted path. The empty path is the request itself. In key order, a
    /// message is filled before the fields inside it.
    pub request: BTreeMap<String, Input>,
    /// For List, and for a Get that lists: the field of the reply that holds the resources.
    #[serde(skip_serializing_if = "is_default")]
    pub items: Option<String>,
}

impl Method {
    /// Whether its request has the resource's name or id.
    pub fn names_one(&self) -> bool {
        self.request.values().any(|input| match input {
            Input::Text(wording) => wording.usual.words().any(|word| word == "id"),
            other => matches!(other, Input::Name | Input::Id),
        })
    }

    /// The request field that takes `input`.
    pub fn field_for(&self, input: &Input) -> Option<&str> {
        self.request.iter().find_map(|(field, candidate)| (candidate == input).then_some(field.as_str()))
    }
}

/// What goes in a field of a request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Input {
    /// The resource's name.
    Name,
    /// The name of its parent; empty at the top.
    Parent,
    /// The last segment of its name.
    Id,
    /// One variable of its name.
    Variable(String),
    /// Text made from parts of its name, and from top-level fields of the resource.
    Text(Wording),
    /// The resource message.
    Body,
    /// The value at a proto path of the resource message.
    Field(String),
    /// The elements that an update adds to the list at this proto path. A singular field takes the first.
    Added(String),
    /// The same for those that it removes.
    Removed(String),
    /// The update mask: a `FieldMask`, or a string of comma-separated paths.
    Mask,
    /// A UUID that makes a retry idempotent.
    RequestId,
    /// The concurrency token of the last read.
    Etag,
    ValidateOnly,
    PageSize,
    PageToken,
    /// The name of the operation that is polled.
    Operation,
    /// The value of the object's annotation of this name under the project's domain, if it has one.
    Annotation(String),
    /// The value at a spec path, if given, as proto JSON.
    Spec(String),
    /// A constant, as proto JSON.
    Value(Value),
    /// True only when the object's `<domain>/force-destroy` annotation is `true`, or the spec path in `when` holds
    /// the value beside it.
    Force {
        when: Option<(String, Value)>,
    },
}

/// A method that changes the fields at some proto paths.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct UpdateRoute {
    pub fields: Vec<String>,
    pub method: Method,
    /// The value, as text, that the method gives its one field. Other values have other routes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sets: Option<String>,
}

/// How the service wants its update mask.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Mask {
    /// JSON names in place of proto names.
    #[serde(skip_serializing_if = "is_default")]
    pub camel_case: bool,
    /// Put before each path, such as `book.`.
    #[serde(skip_serializing_if = "is_default")]
    pub prefix: String,
    /// What it calls the fields at some proto paths, where the request has other names for them.
    #[serde(skip_serializing_if = "is_default")]
    pub names: BTreeMap<String, String>,
    /// Proto paths of messages that the mask never names whole: it names their fields that differ.
    #[serde(skip_serializing_if = "is_default")]
    pub descend: Vec<String>,
    /// Proto paths of messages beneath which the mask names only leaves. `*` is the whole resource.
    #[serde(skip_serializing_if = "is_default")]
    pub leaves: Vec<String>,
    /// Fields of Update's request that take effect only when the mask names them.
    #[serde(skip_serializing_if = "is_default")]
    pub options: Vec<String>,
    /// One path for each call.
    #[serde(skip_serializing_if = "is_default")]
    pub one_at_a_time: bool,
}

/// An error that has a meaning for a kind, such as that the resource does not exist.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Absence {
    pub code: Code,
    /// Text that the error's message must hold.
    pub message: Option<String>,
}

/// A resource that Get still returns after Delete.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SoftDelete {
    /// The proto path that marks a tombstone.
    pub field: String,
    /// The enum values that do. With none, the field being set does.
    pub values: Vec<String>,
    pub undelete: Option<Method>,
}
