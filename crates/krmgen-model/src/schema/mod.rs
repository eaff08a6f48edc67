//! The spec and status of a kind: what each field looks like in KRM, and which proto field it stands for.

pub(crate) mod builder;
mod leaf;
pub mod paths;
pub(crate) mod placing;
mod types;
pub(crate) mod validation;
mod values;

pub use krmgen_definition::element_kind;
use krmgen_definition::{ObjectId, Reference, Source};
pub use leaf::{JsonType, Leaf};
use prost_reflect::{FieldDescriptor, MessageDescriptor};
pub use values::ValueTable;

use crate::config::{ColumnConfig, ExternalDocs, PrinterColumn, Rule, Validation};

/// The objects of a kind. They are shared, and may be recursive.
#[derive(Clone, Debug, Default)]
pub struct Schema {
    pub objects: Vec<Object>,
    pub spec: ObjectId,
    pub status: ObjectId,
    /// The CRD shows objects deeper than this without their fields, to stay within what a cluster takes.
    pub max_depth: Option<usize>,
    pub requires_spec: bool,
    /// The rules on the whole object.
    pub rules: Vec<Rule>,
    /// The kind's own columns, each with its type.
    pub columns: Vec<PrinterColumn>,
}

/// A JSON object with known fields.
#[derive(Clone, Debug, Default)]
pub struct Object {
    /// A name for its type, unique in the kind.
    pub name: String,
    /// The message that its fields' paths start from. None if it stands for nothing in the protos.
    pub message: Option<MessageDescriptor>,
    /// The path of that message from the resource, if the object is used in that one place only.
    pub at: Option<Vec<FieldDescriptor>>,
    pub fields: Vec<Field>,
    pub checks: ObjectChecks,
    /// Whether it stands for one string, which any one of its fields gives.
    pub is_choice: bool,
}

/// What holds for an object as a whole, wherever it is used.
#[derive(Clone, Debug, Default)]
pub struct ObjectChecks {
    pub rules: Vec<Rule>,
    /// Groups of fields, of each of which at most one may be given.
    pub oneofs: Vec<Vec<String>>,
    /// Groups of fields, of each of which at least one must be given.
    pub required_oneofs: Vec<Vec<String>>,
    /// Whether it may have other fields too.
    pub open: bool,
}

/// A field of an object.
#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    /// From the protos. A project may keep these out of its files.
    pub comment: String,
    /// From krmgen or the config.
    pub description: String,
    pub origin: Origin,
    pub ty: Type,
    pub required: bool,
    pub validation: Validation,
    /// The rules of its proto that neither `validation` nor the config has a check for.
    pub unchecked: Vec<String>,
    /// Whether the CRD leaves its type open.
    pub schemaless: bool,
    pub default: Option<serde_json::Value>,
    /// Whether the objects that it holds may have other fields too.
    pub open: bool,
    /// Whether it holds Kubernetes objects.
    pub embedded: bool,
    pub external_docs: Option<ExternalDocs>,
    pub column: Option<ColumnConfig>,
    /// The proto fields that identify an element.
    pub list_key: Vec<String>,
    /// Where its settings are.
    pub place: crate::Place,
}

impl Field {
    pub(crate) fn new(name: &str, origin: Origin, ty: Type, description: impl Into<String>) -> Self {
        let (comment, validation) = Default::default();
        Self {
            name: name.to_owned(),
            comment,
            description: description.into(),
            origin,
            ty,
            required: false,
            validation,
            unchecked: Vec::new(),
            schemaless: false,
            default: None,
            open: false,
            embedded: false,
            external_docs: None,
            column: None,
            list_key: Vec::new(),
            place: crate::Place::default(),
        }
    }

    pub fn mapping(&self) -> Option<&Mapping> {
        match &self.origin {
            Origin::Proto(mapping) => Some(mapping),
            Origin::Other(_) => None,
        }
    }
}

/// What a field stands for.
#[derive(Clone, Debug)]
pub enum Origin {
    Proto(Mapping),
    /// The mappers skip it.
    Other(Source),
}

/// How a field reaches the message of its object.
#[derive(Clone, Debug, Default)]
pub struct Mapping {
    /// Through singular messages. Empty for an object that only groups other fields.
    pub path: Vec<FieldDescriptor>,
    /// Whether another field stands for the same proto field, and is preferred.
    pub is_alternative: bool,
    /// Whether the config gave the field its name.
    pub(crate) is_named: bool,
    /// What the names of its functions in `mapper.rs` start with, if it is mapped by hand.
    pub manual: Option<String>,
    /// What its values mean, if they are not the proto field's own.
    pub values: Option<ValueTable>,
    /// Where the config moves it to. The `moves` pass takes this.
    pub(crate) move_to: Option<(String, crate::Place)>,
}

/// What a field holds in KRM, and so how it converts.
#[derive(Clone, Debug)]
pub enum Type {
    Leaf(Leaf),
    /// A scalar shown as another.
    Retyped(Leaf, JsonType),
    Reference(Reference),
    /// A string that holds a resource name.
    Name(Reference),
    /// Over a string, or over bytes as text.
    Secret(Leaf),
    Object(ObjectId),
    /// A message as its proto JSON.
    ProtoJson(MessageDescriptor),
    /// A message as a boolean.
    Presence,
    /// A message as the value of one of its fields.
    Unwrapped(FieldDescriptor, Box<Type>),
    List(Box<Type>),
    Map(Box<Type>),
    /// A singular field as a list of at most one.
    Wrapped(Box<Type>),
    /// A repeated field as one value.
    Single(Box<Type>),
    /// A map as a list of its entries.
    Entries(ObjectId),
}

impl Type {
    /// The reference that it is, or that its lists hold.
    pub(crate) fn reference_mut(&mut self) -> Option<&mut Reference> {
        match self {
            Self::Reference(reference) => Some(reference),
            Self::List(inner) | Self::Wrapped(inner) | Self::Single(inner) | Self::Unwrapped(_, inner) => {
                inner.reference_mut()
            }
            _ => None,
        }
    }

    /// The type beneath all lists, maps and wrappers.
    pub fn innermost(&self) -> &Self {
        match self {
            Self::List(inner)
            | Self::Map(inner)
            | Self::Wrapped(inner)
            | Self::Single(inner)
            | Self::Unwrapped(_, inner) => inner.innermost(),
            _ => self,
        }
    }

    pub fn object(&self) -> Option<ObjectId> {
        match self.innermost() {
            Self::Object(id) | Self::Entries(id) => Some(*id),
            _ => None,
        }
    }

    pub(crate) fn object_mut(&mut self) -> Option<&mut ObjectId> {
        match self {
            Self::List(inner)
            | Self::Map(inner)
            | Self::Wrapped(inner)
            | Self::Single(inner)
            | Self::Unwrapped(_, inner) => inner.object_mut(),
            Self::Object(id) | Self::Entries(id) => Some(id),
            _ => None,
        }
    }
}

impl Schema {
    pub(crate) fn add(&mut self, object: Object) -> ObjectId {
        self.objects.push(object);
        self.objects.len() - 1
    }

    pub(crate) fn find_mut(&mut self, root: ObjectId, path: &str) -> Option<&mut Field> {
        let (holder, name) = match path.rsplit_once('.') {
            Some((parent, name)) => (self.find(root, parent)?.ty.object()?, name),
            None => (root, path),
        };
        self.objects[holder].fields.iter_mut().find(|field| field.name == name)
    }

    /// The field at a dotted path from `root`.
    pub fn find(&self, root: ObjectId, path: &str) -> Option<&Field> {
        let (name, rest) = path.split_once('.').map_or((path, None), |(name, rest)| (name, Some(rest)));
        let field = self.objects[root].fields.iter().find(|field| field.name == name)?;
        match rest {
            Some(rest) => self.find(field.ty.object()?, rest),
            None => Some(field),
        }
    }
}

/// The dotted names of `fields`.
pub fn dotted(fields: &[FieldDescriptor]) -> String {
    fields.iter().map(FieldDescriptor::name).collect::<Vec<_>>().join(".")
}

/// The message that a field holds, as its value or as each of its elements or map values, unless KRM shows that
/// message as a scalar or as untyped JSON.
pub fn nested_message(field: &FieldDescriptor) -> Option<MessageDescriptor> {
    let kind = element_kind(field);
    kind.as_message().filter(|_| Leaf::of(&kind).is_none()).cloned()
}

/// The fields along a proto path.
pub fn resolve(message: &MessageDescriptor, path: &str) -> Option<Vec<FieldDescriptor>> {
    let mut fields: Vec<FieldDescriptor> = Vec::new();
    for name in path.split('.') {
        let holder = fields.last().map_or(Some(message.clone()), nested_message)?;
        fields.push(holder.get_field_by_name(name)?);
    }
    Some(fields)
}
