//! Turns schemas into messages: only those that the chosen methods reach.

use std::collections::{BTreeMap, BTreeSet};

use crate::document::Schema;
use crate::names::{self, Scope};
use crate::numbers::Numbers;
use crate::proto::{self, EnumValue, Field, Label, Message};
use crate::{Document, Refusal, behavior};

/// Bounds a chain of schemas that only name one another, which may be a circle.
const MOST_ALIASES: usize = 16;

/// The messages of one import.
pub struct Messages<'a> {
    document: &'a Document,
    package: &'a str,
    numbers: Numbers,
    /// The names in the package.
    pub scope: Scope,
    /// The name of each schema's message. All have one, so that it does not depend on what is chosen.
    names: BTreeMap<&'a str, String>,
    reached: BTreeSet<&'a str>,
    /// Reached, and yet to be converted.
    pending: Vec<(&'a str, &'a Schema)>,
    /// The forms of a resource's name, by its schema.
    patterns: BTreeMap<String, Vec<String>>,
    done: Vec<Message>,
    refusals: BTreeSet<Refusal>,
}

/// A message whose fields are being converted, and the field in hand.
struct Holder<'h> {
    /// Its path beneath the package.
    path: &'h str,
    nested: &'h mut Vec<Message>,
    nested_names: &'h mut Scope,
    property: &'h str,
    /// What the document calls the field, for a refusal.
    origin: String,
}

impl<'a> Messages<'a> {
    pub fn new(document: &'a Document, package: &'a str, numbers: Numbers) -> Self {
        let mut scope = Scope::default();
        let names = document.schemas.keys().map(|name| (name.as_str(), scope.claim(&names::upper(name)))).collect();
        let (reached, pending, patterns, done, refusals) = Default::default();
        Self { document, package, numbers, scope, names, reached, pending, patterns, done, refusals }
    }

    pub fn refuse(&mut self, name: &str, what: String) {
        self.refusals.insert(Refusal { name: name.to_owned(), what });
    }

    pub fn add(&mut self, message: Message) {
        self.done.push(message);
    }

    pub fn add_patterns(&mut self, schema: &str, patterns: impl Iterator<Item = String>) {
        self.patterns.entry(schema.to_owned()).or_default().extend(patterns);
    }

    /// Converts all that has been reached.
    pub fn finish(mut self) -> (Vec<Message>, Vec<Refusal>) {
        while let Some((name, schema)) = self.pending.pop() {
            let path = self.names.get(name).cloned().unwrap_or_default();
            let patterns = self.patterns.remove(name).filter(|patterns| !patterns.is_empty());
            let resource = patterns.map(|patterns| (format!("{}/{path}", self.document.host()), patterns));
            let message = Message { resource, ..self.message(&path, name, schema) };
            self.done.push(message);
        }
        self.done.sort_by(|one, other| one.name.cmp(&other.name));
        (self.done, self.refusals.into_iter().collect())
    }

    /// The type of a method's reply, which is known to be an object.
    pub fn reply_type(&mut self, reply: Option<&Schema>) -> String {
        let Some(reply) = reply else { return proto::well_known("Empty") };
        reply.reference.as_ref().and_then(|name| self.record_type(name)).unwrap_or_else(|| proto::well_known("Struct"))
    }

    /// The message at `path` beneath the package, for an object that the document calls `origin`.
    pub fn message(&mut self, path: &str, origin: &str, schema: &Schema) -> Message {
        let mut message = Message::named(path, &schema.description);
        let (mut field_names, mut nested_names) = (Scope::default(), Scope::default());
        let names: Vec<_> = schema.properties.keys().map(|name| field_names.claim(&names::lower(name))).collect();
        // The compiler declares a message of this name for a map.
        for name in &names {
            nested_names.take(&format!("{name}Entry"));
        }
        let numbers = self.numbers.assign(path, schema.properties.keys());
        for (((property, member), name), number) in schema.properties.iter().zip(names).zip(numbers) {
            let (nested, nested_names) = (&mut message.nested, &mut nested_names);
            let mut holder = Holder { path, nested, nested_names, property, origin: format!("{origin}.{property}") };
            match self.field_type(member, &mut holder) {
                Ok((label, type_name)) => message.fields.push(Field {
                    name,
                    json_name: property.clone(),
                    description: member.description.clone(),
                    label,
                    type_name,
                    number,
                    behaviors: behavior::of(property, member),
                }),
                Err(what) => self.refuse(&holder.origin, what),
            }
        }
        message
    }

    fn field_type(&mut self, member: &Schema, holder: &mut Holder<'_>) -> Result<(Label, String), String> {
        let schema = self.resolve(member)?;
        let (label, container, element) = match (&schema.items, map_value(schema)) {
            (Some(items), _) => (Label::Repeated, "an array", &**items),
            (_, Some(value)) => (Label::Map, "a map", value),
            _ if member.repeated => (Label::Repeated, "an array", schema),
            _ => {
                let type_name = self.element_type(schema, holder)?;
                // JSON tells `false` and `0` from a member that is left out, and a merge patch depends on that.
                let has_presence = schema.reference.is_some() || schema.kind == "object" || member.is_in_path();
                return Ok((if has_presence { Label::Plain } else { Label::Optional }, type_name));
            }
        };
        match self.resolve(element)? {
            element if element.items.is_some() => Err(format!("is {container} of arrays")),
            element if map_value(element).is_some() => Err(format!("is {container} of maps")),
            element => Ok((label, self.element_type(element, holder)?)),
        }
    }

    /// Follows references to schemas that get no message of their own, such as an array.
    fn resolve<'s>(&self, mut schema: &'s Schema) -> Result<&'s Schema, String>
    where
        'a: 's,
    {
        for _ in 0..MOST_ALIASES {
            let Some(name) = &schema.reference else { return Ok(schema) };
            match self.document.schemas.get(name) {
                None => return Err(format!("names a schema that the document lacks, {name}")),
                Some(named) if named.is_record() => return Ok(schema),
                // An object inside it would be declared anew at each use, and so without end if it held itself.
                Some(named) if holds_unnamed_record(named) => {
                    return Err(format!("is {name}, a named collection of objects that have no name"));
                }
                Some(named) => schema = named,
            }
        }
        Err("names a schema that names itself".to_owned())
    }

    fn record_type(&mut self, name: &str) -> Option<String> {
        let (name, schema) = self.document.schemas.get_key_value(name).filter(|(_, schema)| schema.is_record())?;
        if is_standard_operation(schema) {
            return Some(proto::OPERATION.to_owned());
        }
        if self.reached.insert(name) {
            self.pending.push((name, schema));
        }
        Some(format!(".{}.{}", self.package, self.names.get(name.as_str())?))
    }

    /// The type of a value that is neither an array nor a map.
    fn element_type(&mut self, schema: &Schema, holder: &mut Holder<'_>) -> Result<String, String> {
        if let Some(named) = schema.reference.as_ref().and_then(|name| self.record_type(name)) {
            return Ok(named);
        }
        let is_enum = schema.kind == "string" && !schema.is_in_path() && can_be_enum(&schema.values);
        let is_message = schema.is_record() && !schema.properties.is_empty();
        if !is_enum && !is_message {
            return leaf_type(schema);
        }
        let name = holder.nested_names.claim(&names::upper(&names::lower(holder.property)));
        let path = format!("{}.{name}", holder.path);
        let nested =
            if is_enum { self.enumeration(&path, schema) } else { self.message(&path, &holder.origin, schema) };
        holder.nested.push(Message { description: String::new(), ..nested });
        Ok(if is_enum { format!("{name}.{}", proto::ENUM) } else { name })
    }

    /// Each enum has a message to itself, because the values of enums in one scope must all differ.
    fn enumeration(&self, path: &str, schema: &Schema) -> Message {
        let numbers = self.numbers.assign(path, &schema.values);
        let descriptions = schema.enum_descriptions.iter().cloned().chain(std::iter::repeat(String::new()));
        let values = schema.values.iter().cloned().zip(numbers).zip(descriptions);
        let mut values: Vec<_> =
            values.map(|((name, number), description)| EnumValue { name, number, description }).collect();
        // Zero means that no value is given, so no real value may have it.
        match values.iter().position(|value| value.name.to_uppercase().contains(UNSPECIFIED)) {
            Some(at) => {
                let none = values.remove(at);
                values.insert(0, EnumValue { number: 0, ..none });
            }
            None => values.insert(0, EnumValue { name: UNSPECIFIED.to_owned(), number: 0, description: String::new() }),
        }
        Message { values, ..Message::named(path, "") }
    }
}

const UNSPECIFIED: &str = "UNSPECIFIED";

/// Proto JSON spells an enum value as its name. Where that cannot be, the field stays a string.
fn can_be_enum(values: &[String]) -> bool {
    let mut scope = Scope::default();
    scope.take(proto::ENUM);
    let is_name = |value: &String| names::is_identifier(value) && !["option", "reserved"].contains(&value.as_str());
    !values.is_empty() && values.iter().all(|value| is_name(value) && scope.take(value))
}

/// The type of a map's values. An object that takes any JSON, or has fixed members too, is no map.
fn map_value(schema: &Schema) -> Option<&Schema> {
    schema.additional_properties.as_deref().filter(|value| value.kind != "any" && schema.properties.is_empty())
}

fn holds_unnamed_record(collection: &Schema) -> bool {
    collection.items.as_deref().or(map_value(collection)).is_some_and(|element| !element.properties.is_empty())
}

/// Whether it is the document's copy of `google.longrunning.Operation`, which the manager knows how to follow.
fn is_standard_operation(schema: &Schema) -> bool {
    let is = |name: &str, kind: &str| schema.properties.get(name).is_some_and(|member| member.kind == kind);
    is("name", "string") && is("done", "boolean") && is("response", "object") && schema.properties.contains_key("error")
}

fn leaf_type(schema: &Schema) -> Result<String, String> {
    let scalar = match (schema.kind.as_str(), schema.format.as_str()) {
        ("any", _) => return Ok(proto::well_known("Value")),
        ("object", _) => return Ok(proto::well_known("Struct")),
        ("string", "date-time" | "google-datetime") => return Ok(proto::well_known("Timestamp")),
        ("string", "google-duration") => return Ok(proto::well_known("Duration")),
        ("string", "google-fieldmask") => return Ok(proto::well_known("FieldMask")),
        ("string", "byte") => "bytes",
        ("string" | "integer", format @ ("int64" | "uint64")) | ("integer", format @ "uint32") => format,
        ("string", _) => "string",
        ("integer", _) => "int32",
        ("number", "float") => "float",
        ("number", _) => "double",
        ("boolean", _) => "bool",
        ("array", _) => return Err("is an array with no `items`".to_owned()),
        ("", _) => return Err("has no type".to_owned()),
        (other, _) => return Err(format!("has the type {other}")),
    };
    Ok(scalar.to_owned())
}
