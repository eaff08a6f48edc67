//! The `CustomResourceDefinition` of a kind.

mod checks;
mod managed;

use krmgen_definition::ObjectId;
use krmgen_model::Kind;
use krmgen_model::config::ExternalDocs;
use krmgen_model::schema::paths::Json;
use krmgen_model::schema::{Field, JsonType, Leaf, Schema, Type};
use serde_json::{Map, Value, json};

use crate::{Error, failed};

/// `kubectl apply` keeps a copy of the CRD in an annotation, and annotations may hold 256 KiB in all.
const MOST_BYTES: usize = 250 << 10;

/// The CRD, with descriptions as deep as there is room for. `comments` says whether the protos' are among them.
pub fn render(kind: &Kind, comments: bool) -> Value {
    let render = |described_depth| {
        Renderer { schema: &kind.schema, comments, described_depth, open: Vec::new(), repeated: false }.crd(kind)
    };
    let fits = |crd: &Value| {
        // Go's encoder writes each of these as a six-byte escape.
        let text = crd.to_string();
        text.len() + 5 * text.matches(['<', '>', '&']).count() <= MOST_BYTES
    };
    [usize::MAX, 6, 4, 3, 2, 1].into_iter().map(render).find(fits).unwrap_or_else(|| render(0))
}

/// The schema of an object, with every description, however large that makes it.
pub(crate) fn described_schema(kind: &Kind) -> Value {
    Renderer { schema: &kind.schema, comments: true, described_depth: usize::MAX, open: Vec::new(), repeated: false }
        .root(kind)
}

/// The part of an object's schema that limits the values of a new object. Null if there is none.
pub(crate) fn value_checks(kind: &Kind) -> Value {
    let mut schema = described_schema(kind);
    schema["properties"].as_object_mut().map(|parts| parts.remove("status"));
    checks::extract(&schema).unwrap_or_default()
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
    /// Whether they lie in a list or a map.
    repeated: bool,
}

impl Renderer<'_> {
    fn crd(&mut self, kind: &Kind) -> Value {
        let (definition, config) = (&kind.definition, &kind.config.settings.crd);
        let mut columns = vec![json!({"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"})];
        if !kind.config.is_standalone() {
            columns.extend(managed::columns(definition));
        }
        columns.extend(self.schema.columns.iter().map(|column| json!(column)));
        let schema = self.root(kind);
        let mut subresources = Map::new();
        subresources.extend(config.scale.as_ref().map(|scale| ("scale".to_owned(), json!(scale))));
        if kind.has_status() && config.status_subresource != Some(false) {
            subresources.insert("status".to_owned(), json!({}));
        }
        let version = |name: &String| {
            let mut version = json!({
                "name": name,
                "served": true,
                "storage": *name == definition.version,
                "subresources": subresources,
                "additionalPrinterColumns": columns,
                "schema": {"openAPIV3Schema": schema},
            });
            if let Some(warning) = config.deprecated_versions.get(name) {
                (version["deprecated"], version["deprecationWarning"]) = (true.into(), json!(warning));
            }
            version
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
        let summary = if kind.config.is_standalone() {
            format!("The {} kind.", kind.definition.kind)
        } else {
            managed::complete(&mut spec, &mut status);
            format!("Manages a {}.", kind.message.full_name())
        };
        let text = json!({"type": "string"});
        let mut root = json!({
            "type": "object",
            "description": if self.comments && !kind.comment.is_empty() { &kind.comment } else { &summary },
            "properties": {"apiVersion": text, "kind": text, "metadata": {"type": "object"}},
        });
        let config = &kind.config.settings.crd;
        if let Some(description) = &config.description {
            root["description"] = json!(description);
        }
        if let Some(docs) = &config.external_docs {
            root["description"] = format!("{} {}", root["description"].as_str().unwrap_or_default(), link(docs)).into();
            root["externalDocs"] = json!(docs);
        }
        checks::add_rules(&mut root, &self.schema.rules);
        if self.schema.requires_spec {
            root["required"] = json!(["spec"]);
        }
        for (name, part, is_present) in [("spec", spec, kind.has_spec()), ("status", status, kind.has_status())] {
            if is_present {
                root["properties"][name] = part;
            }
        }
        root
    }

    /// OpenAPI as Kubernetes has it cannot refer back, so recursion ends here. The mappers go on.
    fn is_cut(&self, id: ObjectId) -> bool {
        self.open.contains(&id) || self.schema.max_depth == Some(self.open.len())
    }

    fn object(&mut self, id: ObjectId) -> Value {
        let fields = &self.schema.objects[id].fields;
        if fields.is_empty() {
            let mut object = json!({"type": "object"});
            checks::add_to_object(&mut object, &self.schema.objects[id], self.repeated);
            return object;
        }
        if self.is_cut(id) {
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
        checks::add_to_object(&mut object, &self.schema.objects[id], self.repeated);
        object
    }

    fn field(&mut self, field: &Field) -> Value {
        let was_repeated = self.repeated;
        self.repeated |= matches!(field.json(), Json::List(_) | Json::Map(_));
        let mut schema = if field.schemaless { of_json_type(JsonType::Any) } else { self.of_type(&field.ty) };
        self.repeated = was_repeated;
        if let Some(default) = &field.default {
            schema["default"] = default.clone();
        }
        let is_cut = field.ty.object().is_some_and(|id| self.is_cut(id) && !self.schema.objects[id].fields.is_empty());
        checks::add_to_field(&mut schema, field, is_cut);
        if let Some(docs) = &field.external_docs {
            schema["externalDocs"] = json!(docs);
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
            Type::Reference(reference) => {
                let members = ["external", "name", "namespace", "kind"].into_iter();
                let members = members.chain(reference.api_version.then_some("apiVersion"));
                holding("object", "properties", members.map(|name| (name, text())).collect())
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

/// The API server stores `externalDocs` but does not publish it, so `kubectl explain` needs it in the description.
fn link(docs: &ExternalDocs) -> String {
    format!("{}: {}", docs.description.as_deref().unwrap_or("More info").trim_end_matches('.'), docs.url)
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
    let docs = field.external_docs.as_ref().map(link).unwrap_or_default();
    let parts = [if comments { field.comment.as_str() } else { "" }, &field.description, &hint, &docs];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}
