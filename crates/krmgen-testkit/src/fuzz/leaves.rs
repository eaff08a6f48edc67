//! Compares messages leaf by leaf, allowing for what KRM is known to leave out.

use std::collections::BTreeMap;
use std::fmt;

use krmgen_kind::Part;
use prost_reflect::{Cardinality, DynamicMessage, FieldDescriptor, ReflectMessage, Value};

use super::plan::Plan;
use super::{child_path, scalars, well_known};

/// A leaf that did not come back as it went in.
pub(super) struct Difference {
    /// With indexes and keys.
    path: String,
    /// The proto path, as `resource.yaml` has it.
    pub(super) field: String,
    before: Option<String>,
    after: Option<String>,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [before, after] = [&self.before, &self.after].map(|side| side.as_deref().unwrap_or("unset"));
        write!(f, "{} was {before}, and came back {after}", self.path)
    }
}

pub(super) fn difference(
    input: &DynamicMessage,
    output: &DynamicMessage,
    part: Part,
    plan: &Plan,
) -> Option<Difference> {
    let (before, after) = (Leaves::of(input, false), Leaves::of(output, false));
    let differs = |path: &String, leaf: &Leaf| match (before.get(path), after.get(path)) {
        (Some(before), Some(after)) => before.value != after.value,
        (Some(_), None) => !leaf.may_vanish(part, plan),
        _ => true,
    };
    let (path, leaf) = before.iter().chain(&after).find(|(path, leaf)| differs(path, leaf))?;
    let [before, after] = [&before, &after].map(|side| side.get(path).map(Leaf::to_string));
    Some(Difference { path: path.clone(), field: leaf.proto_path.clone(), before, after })
}

/// The message as a line for each leaf. Proto JSON cannot show every message that is fuzzed.
pub(super) fn show(message: &DynamicMessage) -> String {
    let lines: Vec<_> = Leaves::of(message, true).iter().map(|(path, leaf)| format!("\n  {path}: {leaf}")).collect();
    if lines.is_empty() { "the empty message".to_owned() } else { lines.concat() }
}

/// A scalar, or the presence of a message.
struct Leaf {
    proto_path: String,
    field: FieldDescriptor,
    /// None for a message.
    value: Option<Value>,
}

impl Leaf {
    /// Whether this is a message whose presence says nothing. What it holds has leaves of its own.
    fn may_vanish(&self, part: Part, plan: &Plan) -> bool {
        let field = &self.field;
        let is_object = field.kind().as_message().is_some_and(|message| !well_known::is_wrapper(message));
        let is_arm = field.containing_oneof().is_some_and(|oneof| !oneof.is_synthetic());
        is_object
            && field.cardinality() != Cardinality::Repeated
            && !well_known::is_json(field.parent_message())
            && (part == Part::Status || !is_arm && !plan.is_presence(field))
    }
}

impl fmt::Display for Leaf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.value.as_ref().map(literal).as_deref().unwrap_or("set"))
    }
}

fn literal(value: &Value) -> String {
    match value {
        Value::Bool(value) => value.to_string(),
        Value::I32(value) | Value::EnumNumber(value) => value.to_string(),
        Value::I64(value) => value.to_string(),
        Value::U32(value) => value.to_string(),
        Value::U64(value) => value.to_string(),
        Value::F32(value) => format!("{value:?}"),
        Value::F64(value) => format!("{value:?}"),
        Value::String(value) => format!("{value:?}"),
        Value::Bytes(value) => format!("{value:?}"),
        composite => format!("{composite:?}"),
    }
}

struct Leaves {
    found: BTreeMap<String, Leaf>,
    /// Whether to list the values that KRM leaves out.
    all: bool,
}

impl Leaves {
    fn of(message: &DynamicMessage, all: bool) -> BTreeMap<String, Leaf> {
        let mut leaves = Self { found: BTreeMap::new(), all };
        leaves.message(message, "", "");
        leaves.found
    }

    fn message(&mut self, message: &DynamicMessage, path: &str, proto_path: &str) {
        let descriptor = message.descriptor();
        let (all, in_json) = (self.all, well_known::is_json(&descriptor));
        let is_kept = |value: &&Value| all || in_json || !is_left_out(value);
        for (field, value) in message.fields() {
            // A prost struct cannot tell a required field that is unset from one at its default.
            if !all && field.cardinality() == Cardinality::Required && is_default(value, &field) {
                continue;
            }
            let path = child_path(path, field.name());
            let proto_path = if well_known::is_special(&descriptor) {
                proto_path.to_owned()
            } else {
                child_path(proto_path, field.name())
            };
            let elements: Vec<_> = match value {
                Value::List(list) => {
                    list.iter().filter(is_kept).enumerate().map(|(i, value)| (format!("{path}[{i}]"), value)).collect()
                }
                Value::Map(map) => {
                    let kept = map.iter().filter(|(_, value)| is_kept(value));
                    kept.map(|(key, value)| (format!("{path}[{}]", literal(&key.clone().into())), value)).collect()
                }
                single => Some(single).filter(is_kept).map(|value| (path, value)).into_iter().collect(),
            };
            for (path, element) in elements {
                if let Value::Message(inner) = element {
                    self.message(inner, &path, &proto_path);
                }
                let value = element.as_message().is_none().then(|| element.clone());
                self.found.insert(path, Leaf { proto_path: proto_path.clone(), field: field.clone(), value });
            }
        }
    }
}

fn is_default(value: &Value, field: &FieldDescriptor) -> bool {
    match value {
        Value::Message(message) => message
            .fields()
            .all(|(field, value)| field.cardinality() == Cardinality::Required && is_default(value, &field)),
        scalar => scalar.is_default_for_field(field),
    }
}

/// JSON has no NaN and no infinity, and to Kubernetes null means unset.
fn is_left_out(value: &Value) -> bool {
    let Value::Message(message) = value else { return scalars::is_not_finite(value) };
    let descriptor = message.descriptor();
    let only = message.fields().next();
    if descriptor.full_name() == "google.protobuf.Value" {
        return only.is_none_or(|(field, value)| field.name() == "null_value" || scalars::is_not_finite(value));
    }
    well_known::is_wrapper(&descriptor) && only.is_some_and(|(_, value)| scalars::is_not_finite(value))
}
