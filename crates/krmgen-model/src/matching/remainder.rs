//! Holds the schema that the settings give against the CRD, and settles whatever is still missing or stricter.

use krmgen_definition::ObjectId;
use serde_json::json;

use super::foreign::{Node, Properties, Property};
use super::{Draft, leftovers};
use crate::schema::{Field, JsonType, Leaf, Schema, Type, dotted};

/// Returns the spec paths that we require and the CRD does not.
pub fn settle(draft: &mut Draft<'_>, schema: &Schema, spec: &Properties, status: &Properties) -> Vec<String> {
    let mut walk = Walk { draft, schema, optional: Vec::new() };
    walk.object(spec, schema.spec, "spec", "");
    walk.object(status, schema.status, "status", "");
    walk.optional
}

struct Walk<'a, 'b> {
    draft: &'a mut Draft<'b>,
    schema: &'a Schema,
    optional: Vec<String>,
}

impl Walk<'_, '_> {
    /// `proto` is the proto path of the object's message, with a dot after it.
    fn object(&mut self, properties: &Properties, id: ObjectId, path: &str, proto: &str) {
        let fields = &self.schema.objects[id].fields;
        let stricter =
            fields.iter().filter(|field| field.required && !properties.get(&field.name).is_some_and(|p| p.required));
        self.optional.extend(
            stricter.filter_map(|field| Some(format!("{path}.{}", field.name).strip_prefix("spec.")?.to_owned())),
        );
        for (name, property) in properties {
            let path = format!("{path}.{name}");
            let Some(field) = fields.iter().find(|field| field.name == *name) else {
                self.missing(&path, property);
                continue;
            };
            let steps = field.mapping().map(|mapping| dotted(&mapping.path)).unwrap_or_default();
            if !accepts(&field.ty, &property.node) && !field.schemaless {
                self.step_aside(field, &path, &format!("{proto}{steps}"));
            } else if let (Some(inner), Node::Object(properties)) = (field.ty.object(), property.node.innermost()) {
                let proto = if steps.is_empty() { proto.to_owned() } else { format!("{proto}{steps}.") };
                self.object(properties, inner, &path, &proto);
            }
        }
    }

    fn missing(&mut self, path: &str, property: &Property) {
        let node = &property.node;
        if let Some(reason) = leftovers::why_harmless(path, property) {
            return self.draft.ignore(path, node, reason);
        }
        let mut extra = if node.sketch() == "string" { json!({}) } else { json!({"type": node.sketch()}) };
        if path.starts_with("spec.") {
            extra["unsupported"] = "no field of the API is known to take it".into();
            self.draft.note(format!("could not place {path}: an object that sets it is blocked"));
        } else {
            self.draft.note(format!("could not place {path}: it stays empty"));
        }
        self.draft.config["extraFields"][path] = extra;
    }

    /// Renames our field, so that the next round can add the CRD's under its name.
    fn step_aside(&mut self, field: &Field, path: &str, proto: &str) {
        if field.mapping().is_some_and(|mapping| !mapping.path.is_empty()) {
            let section = if path.starts_with("spec.") { "fields" } else { "status" };
            self.draft.config[section][proto] = json!({"name": format!("{}Value", field.name)});
            self.draft.note(format!("`{proto}` cannot have the type of {path}, so it is {path}Value"));
        }
    }
}

/// Whether a field of type `ty` takes every value of `node`, as far as their outer types say.
fn accepts(ty: &Type, node: &Node) -> bool {
    let scalar = |ours: JsonType| match node {
        Node::Scalar(JsonType::Integer) => matches!(ours, JsonType::Integer | JsonType::Number | JsonType::Unsigned),
        Node::Scalar(JsonType::String) => matches!(ours, JsonType::String | JsonType::Unsigned),
        _ => *node == Node::Scalar(ours),
    };
    match (ty, node) {
        (Type::Leaf(Leaf::Struct) | Type::ProtoJson(_), _) => !matches!(node, Node::Scalar(_) | Node::List(_)),
        (Type::Leaf(Leaf::Value), _)
        | (Type::Leaf(Leaf::ListValue) | Type::Entries(_), Node::List(_))
        | (Type::Reference(_), Node::Reference | Node::BasicAuth)
        | (Type::Secret(_), Node::Secret)
        | (Type::Object(_), Node::Object(_) | Node::BasicAuth) => true,
        (Type::Leaf(leaf), _) => scalar(leaf.json_type()),
        (Type::Retyped(_, shown), _) => scalar(*shown),
        (Type::Name(_), _) => scalar(JsonType::String),
        (Type::Presence, _) => scalar(JsonType::Boolean),
        (Type::List(ours) | Type::Wrapped(ours), Node::List(theirs)) | (Type::Map(ours), Node::Map(theirs)) => {
            accepts(ours, theirs)
        }
        (Type::Map(ours), Node::Object(known)) => known.values().all(|key| accepts(ours, &key.node)),
        (Type::Single(ours) | Type::Unwrapped(_, ours), _) => accepts(ours, node),
        _ => false,
    }
}
