//! What the runtime needs to know of the fields, as plain data.

use krmgen_definition::{self as definition, FieldDefault, FieldRules, Layout, Shape, Source};

use super::{Draft, field_keys};
use crate::explanation::Role;
use crate::schema::{self, Field, JsonType, Origin, Schema, Type, dotted, paths};
use crate::targets::Targets;

pub fn tabulate_rules(draft: &mut Draft<'_>, _: &Targets) {
    let (message, behaviors) = (&draft.kind.message, &draft.behaviors);
    let table = &mut draft.kind.definition.rules.0;
    for field in field_keys::reached_fields(message) {
        let rules = behaviors.rules(None, &field);
        if rules != FieldRules::default() {
            table.insert(field.full_name().to_owned(), rules);
        }
    }
    let only = &draft.settings.mask.only;
    let mut left_out = Vec::new();
    let top_level = message.fields().map(|field| field.name().to_owned());
    for path in behaviors.fields.0.keys().chain(behaviors.implied.keys()).cloned().chain(top_level) {
        let Some(field) = schema::resolve(message, &path).and_then(|mut along| along.pop()) else { continue };
        let mut rules = behaviors.rules(Some(&path), &field);
        let is_routed = draft.kind.definition.methods.routes.iter().any(|route| route.fields.contains(&path));
        if !only.is_empty() && !path.contains('.') && !only.contains(&path) && !is_routed && !rules.output_only {
            rules.immutable = true;
            left_out.push(path.clone());
        }
        if rules != behaviors.rules(None, &field) {
            table.insert(path, rules);
        }
    }
    for path in left_out {
        draft.explain_role(&path, Role::Immutable, draft.setting(&["mask", "only"]));
    }
}

pub fn lower_schema(draft: &mut Draft<'_>, _: &Targets) {
    let schema = &draft.kind.schema;
    let fields = |object: &schema::Object| object.fields.iter().map(|field| lower(schema, field)).collect();
    let objects = schema.objects.iter().map(|object| definition::Object { fields: fields(object) }).collect();
    let mut defaults = Vec::new();
    schema.walk(schema.spec, &mut |along| {
        let value = along.last().and_then(|field| field.default.clone());
        defaults.extend(value.map(|value| FieldDefault { path: paths::steps(along), value }));
        true
    });
    let open_spec = schema.objects[schema.spec].checks.open;
    draft.kind.definition.layout = Layout { spec: schema.spec, status: schema.status, objects, open_spec, defaults };
}

fn lower(schema: &Schema, field: &Field) -> definition::Field {
    let source = match (&field.origin, &field.ty) {
        (Origin::Proto(mapping), Type::Unwrapped(inner, _)) => {
            Source::Proto(format!("{}.{}", dotted(&mapping.path), inner.name()))
        }
        (Origin::Proto(mapping), _) => Source::Proto(dotted(&mapping.path)),
        (Origin::Other(source), _) => source.clone(),
    };
    let open = field.open || field.ty.object().is_some_and(|id| schema.objects[id].checks.open);
    definition::Field { name: field.name.clone(), source, shape: shape(&field.ty), required: field.required, open }
}

fn shape(ty: &Type) -> Shape {
    let scalar = |json_type| match json_type {
        JsonType::String => Shape::String,
        JsonType::Boolean => Shape::Boolean,
        JsonType::Integer => Shape::Integer,
        JsonType::Unsigned => Shape::IntegerOrString,
        JsonType::Number => Shape::Number,
        JsonType::Any => Shape::Json,
    };
    match ty {
        Type::Leaf(leaf) => scalar(leaf.json_type()),
        Type::Retyped(_, shown) => scalar(*shown),
        Type::Reference(reference) => Shape::Reference(Box::new(reference.clone())),
        Type::Name(reference) => Shape::Name(Box::new(reference.clone())),
        Type::Secret(_) => Shape::Secret,
        Type::Object(id) => Shape::Object(*id),
        Type::ProtoJson(_) => Shape::Json,
        Type::Presence => Shape::Presence,
        Type::Unwrapped(_, inner) => shape(inner),
        Type::List(inner) => Shape::List(Box::new(shape(inner))),
        Type::Map(inner) => Shape::Map(Box::new(shape(inner))),
        Type::Wrapped(inner) => Shape::Wrapped(Box::new(shape(inner))),
        Type::Single(inner) => Shape::Single(Box::new(shape(inner))),
        Type::Entries(id) => Shape::Entries(*id),
    }
}
