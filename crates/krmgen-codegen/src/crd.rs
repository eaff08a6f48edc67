//! The `CustomResourceDefinition` of a kind.

use krmgen_definition::ObjectId;
use krmgen_model::Kind;
use krmgen_model::schema::{Field, JsonType, Leaf, Schema, Type};
use serde_json::{Map, Value, json};

use crate::{Error, failed};

/// `kubectl apply` keeps a copy of the CRD in an annotation, and annotations may hold 256 KiB in all.
const MOST_BYTES: usize = 250 << 10;

/// The CRD, with descriptions as deep as there is room for. `comments` says whether the protos' are among them.
pub fn render(kind: &Kind, comments: bool) -> Value {
    let render =
        |described_depth| Renderer { schema: &kind.schema, comments, described_depth, open: Vec::new() }.crd(kind);
    let fits = |crd: &Value| {
        // Go's encoder writes each of these as a six-byte escape.
        let text = crd.to_string();
        text.len() + 5 * text.matches(['<', '>', '&']).count() <= MOST_BYTES
    };
    [usize::MAX, 6, 4, 3, 2, 1].into_iter().map(render).find(fits).unwrap_or_else(|| render(0))
}

pub fn to_yaml(crd: &Value) -> Result<String, Error> {
    krmgen_yaml::to_string(crd).map_err(failed("a CRD"))
}

struct Renderer<'a> {
    schema: &'a Schema,
    comments: bool,
    described_depth: usize,
    /// The objects that are being rendered, outermost first.
    open: Vec<ObjectId>,
}

impl Renderer<'_> {
    fn crd(&mut self, kind: &Kind) -> Value {
        let (definition, config) = (&kind.definition, &kind.config.settings.crd);
        let ready = |field: &str| format!(".status.conditions[?(@.type=='Ready')].{field}");
        let mut columns = vec![
            json!({"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"}),
            json!({"name": "Ready", "type": "string", "jsonPath": ready("status")}),
            json!({"name": "Status", "type": "string", "jsonPath": ready("reason")}),
            json!({"name": "Status Age", "type": "date", "jsonPath": ready("lastTransitionTime")}),
        ];
        columns.extend(config.printer_columns.iter().map(|column| json!(column)));
        let schema = self.root(kind);
        let version = |name: &String| {
            json!({
                "name": name,
                "served": true,
                "storage": *name == definition.version,
                "subresources": {"status": {}},
                "additionalPrinterColumns": columns,
                "schema": {"openAPIV3Schema": schema},
            })
        };
        let mut names =
            json!({"kind": definition.kind, "plural": definition.plural, "singular": definition.kind.to_lowercase()});
        for (key, list) in [("shortNames", &kind.short_names), ("categories", &config.categories)] {
            if !list.is_empty() {
                names[key] = json!(list);
            }
        }
        json!({
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": format!("{}.{}", definition.plural, definition.group)},
            "spec": {
                "group": definition.group,
                "names": names,
                "scope": if definition.cluster_scoped { "Cluster" } else { "Namespaced" },
                "versions": std::iter::once(&definition.version).chain(&config.other_versions).map(version).collect::<Value>(),
            },
        })
    }

    fn root(&mut self, kind: &Kind) -> Value {
        let (mut spec, mut status) = (self.object(self.schema.spec), self.object(self.schema.status));
        spec["description"] = "What the resource should be. A field that is left out is left to the service.".into();
        status["description"] = "What the controller last saw and did.".into();
        let text = json!({"type": "string"});
        status["properties"]["conditions"] = json!({
            "type": "array",
            "description": "Ready is true once the resource matches the spec.",
            "items": {"type": "object", "properties": {
                "type": text, "status": text, "reason": text, "message": text, "lastTransitionTime": text,
            }},
        });
        status["properties"]["observedGeneration"] =
            json!({"type": "integer", "format": "int64", "description": "The generation that this status is about."});
        status["properties"]["externalRef"] = json!({"type": "string", "description": "The resource's name."});
        let summary = format!("Manages a {}.", kind.message.full_name());
        let mut root = json!({
            "type": "object",
            "description": if self.comments && !kind.comment.is_empty() { &kind.comment } else { &summary },
            "properties": {"apiVersion": text, "kind": text, "metadata": {"type": "object"}, "status": status},
        });
        if self.schema.requires_spec {
            root["required"] = json!(["spec"]);
        }
        root["properties"]["spec"] = spec;
        root
    }

    fn object(&mut self, id: ObjectId) -> Value {
        let fields = &self.schema.objects[id].fields;
        if fields.is_empty() {
            return json!({"type": "object"});
        }
        // OpenAPI as Kubernetes has it cannot refer back, so recursion ends here. The mappers go on.
        if self.open.contains(&id) || self.schema.max_depth == Some(self.open.len()) {
            return json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
        }
        self.open.push(id);
        let properties: Map<_, _> = fields.iter().map(|field| (field.name.clone(), self.field(field))).collect();
        self.open.pop();
        let mut object = json!({"type": "object"});
        object["properties"] = properties.into();
        let required: Vec<_> = fields.iter().filter(|field| field.required).map(|field| &field.name).collect();
        if !required.is_empty() {
            object["required"] = json!(required);
        }
        object
    }

    fn field(&mut self, field: &Field) -> Value {
        let mut schema = if field.schemaless { of_json_type(JsonType::Any) } else { self.of_type(&field.ty) };
        if let Some(default) = &field.default {
            schema["default"] = default.clone();
        }
        if field.validation != krmgen_model::config::Validation::default() {
            for (keyword, value) in
                json!(field.validation).as_object().into_iter().flatten().filter(|(_, v)| !v.is_null())
            {
                let inner = ["items", "additionalProperties"].into_iter().find(|inner| schema.get(inner).is_some());
                match inner.filter(|_| !keyword.ends_with("Items")) {
                    Some(inner) => schema[inner][keyword] = value.clone(),
                    None => schema[keyword] = value.clone(),
                }
            }
        }
        if self.open.len() <= self.described_depth {
            let description = describe(field, self.comments);
            if !description.is_empty() {
                schema["description"] = description.into();
            }
        }
        schema
    }

    fn of_type(&mut self, ty: &Type) -> Value {
        let text = || json!({"type": "string"});
        let holding =
            |type_name: &str, key: &str, inner: Value| Value::from_iter([("type", type_name.into()), (key, inner)]);
        match ty {
            Type::Leaf(leaf) => of_leaf(leaf),
            Type::Retyped(_, shown) => of_json_type(*shown),
            Type::Name(_) => text(),
            Type::Presence => of_json_type(JsonType::Boolean),
            Type::ProtoJson(_) => of_leaf(&Leaf::Struct),
            Type::Reference(_) => {
                json!({"type": "object", "properties": {"external": text(), "name": text(), "namespace": text(), "kind": text()}})
            }
            Type::Secret(_) => {
                let key = json!({"type": "object", "properties": {"name": text(), "key": text()}, "required": ["name", "key"]});
                let source = json!({"type": "object", "properties": {"secretKeyRef": key}});
                json!({"type": "object", "properties": {"value": text(), "valueFrom": source}})
            }
            Type::Object(id) => self.object(*id),
            Type::Entries(id) => holding("array", "items", self.object(*id)),
            Type::List(inner) | Type::Wrapped(inner) => holding("array", "items", self.of_type(inner)),
            Type::Map(inner) => holding("object", "additionalProperties", self.of_type(inner)),
            Type::Single(inner) | Type::Unwrapped(_, inner) => self.of_type(inner),
        }
    }
}

fn of_leaf(leaf: &Leaf) -> Value {
    match leaf {
        Leaf::Int32 => json!({"type": "integer", "format": "int32"}),
        Leaf::Int64 | Leaf::Uint32 => json!({"type": "integer", "format": "int64"}),
        Leaf::Struct => json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true}),
        // Without `nullable` the API server would refuse a null element.
        Leaf::ListValue => {
            json!({"type": "array", "items": {"x-kubernetes-preserve-unknown-fields": true, "nullable": true}})
        }
        other => of_json_type(other.json_type()),
    }
}

fn of_json_type(json_type: JsonType) -> Value {
    match json_type {
        JsonType::String => json!({"type": "string"}),
        JsonType::Boolean => json!({"type": "boolean"}),
        JsonType::Integer => json!({"type": "integer"}),
        JsonType::Number => json!({"type": "number"}),
        JsonType::Unsigned => json!({"x-kubernetes-int-or-string": true}),
        JsonType::Any => json!({"x-kubernetes-preserve-unknown-fields": true}),
    }
}

/// What the protos and the config say of a field, then what its type leaves unsaid.
fn describe(field: &Field, comments: bool) -> String {
    let hint = match field.ty.innermost() {
        Type::Leaf(Leaf::Enum(values)) => {
            let named = values.values().filter(|value| !value.name().ends_with("UNSPECIFIED"));
            format!("One of: {}.", named.map(|value| value.name().to_owned()).collect::<Vec<_>>().join(", "))
        }
        Type::Leaf(Leaf::Duration) => "In seconds, such as 90s.".to_owned(),
        Type::Leaf(Leaf::Bytes) => "In base64.".to_owned(),
        Type::Secret(_) => "Give `value`, or `valueFrom` for a Secret.".to_owned(),
        Type::Reference(reference) => {
            let kinds: Vec<_> = reference.targets.iter().map(|target| target.kind.as_str()).collect();
            let by_name =
                if kinds.is_empty() { String::new() } else { format!(", or the `name` of a {}", kinds.join(" or ")) };
            format!("Give the resource's name in `external`{by_name}.")
        }
        _ => String::new(),
    };
    let parts = [if comments { field.comment.as_str() } else { "" }, &field.description, &hint];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}
