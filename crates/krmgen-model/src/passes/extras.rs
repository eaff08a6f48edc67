//! The fields that are not in the message: those of `extraFields`, and the options of requests.

use heck::ToUpperCamelCase;
use krmgen_definition::{Input, Method, Reference, Source};
use prost_reflect::{FieldDescriptor, MethodDescriptor};
use serde_json::Value;

use super::Draft;
use crate::config::{InputConfig, MethodConfig, Switch};
use crate::explanation::Role;
use crate::naming;
use crate::protos::annotations::{self, Behavior};
use crate::schema::{self, Field, Leaf, Object, Origin, Schema, Type};
use crate::targets::Targets;

pub fn add_extra_fields(draft: &mut Draft<'_>, targets: &Targets) {
    for (key, extra) in draft.settings.extra_fields.clone() {
        let place = draft.place(&["extraFields", &key]);
        let reference = extra.reference.and_then(|config| draft.errors.keep(targets.reference(&config, None, &place)));
        let side = if key.starts_with("status.") { Role::Status } else { Role::Spec };
        draft.explain_role(&key, side, draft.setting(&["extraFields", &key]));
        let schema = &mut draft.kind.schema;
        let (source, note) = match (extra.unsupported, extra.ignored) {
            (Some(why), _) => (Source::Unsupported(why.clone()), format!("Not supported: {why}.")),
            (None, Some(why)) => (Source::Ignored(why.clone()), format!("Ignored: {why}.")),
            (None, None) => (Source::Beside, String::new()),
        };
        let root = match key.split_once('.').filter(|(_, path)| path.split('.').all(naming::is_field_name)) {
            Some(("spec", path)) => Ok((schema.spec, path)),
            Some(("status", path)) => Ok((schema.status, path)),
            _ => Err("it is not a dotted path under `spec.` or `status.`".to_owned()),
        };
        let added = root.and_then(|(root, path)| {
            let name = path.rsplit('.').next().unwrap_or_default();
            let ty = match reference {
                Some(reference) => Type::Reference(reference),
                None => sketched(schema, name, &extra.sketch.unwrap_or_else(|| "string".into()))?,
            };
            schema.insert(root, path, Field::new("", Origin::Other(source), ty, extra.description.unwrap_or(note)))
        });
        if let Err(why) = added {
            draft.fail(
                &["extraFields", &key],
                format!("`{key}` cannot be added: {why}"),
                "correct its path or its `type`",
            );
        }
    }
}

fn sketched(schema: &mut Schema, name: &str, sketch: &Value) -> Result<Type, String> {
    Ok(match sketch {
        Value::String(word) if word == "ref" => Type::Reference(Reference::default()),
        Value::String(word) => Type::Leaf(match word.as_str() {
            "string" => Leaf::String,
            "integer" => Leaf::Int64,
            "number" => Leaf::Double,
            "boolean" => Leaf::Bool,
            "json" => Leaf::Value,
            _ => return Err(format!("`{word}` is not string, integer, number, boolean, json or ref")),
        }),
        Value::Array(items) if items.len() == 1 => Type::List(Box::new(sketched(schema, name, &items[0])?)),
        Value::Object(members) if members.keys().eq(["*"]) => {
            Type::Map(Box::new(sketched(schema, name, &members["*"])?))
        }
        Value::Object(members) if members.keys().all(|key| naming::is_field_name(key)) => {
            let field = |(key, member): (&String, _)| {
                Ok(Field::new(key, Origin::Other(Source::Beside), sketched(schema, key, member)?, ""))
            };
            let fields = members.iter().map(field).collect::<Result<_, String>>()?;
            Type::Object(schema.add(Object { name: name.to_upper_camel_case(), fields, ..Object::default() }))
        }
        other => return Err(format!("{other} is not a type")),
    })
}

/// Gives each option of Create, and each other request field that is required, a field in the spec.
pub fn add_request_options(draft: &mut Draft<'_>, _: &Targets) {
    let (mut methods, config) = (draft.kind.definition.methods.clone(), draft.settings.methods.clone());
    let settings = |switch: Option<Switch<MethodConfig>>| switch.and_then(|switch| switch.on()).unwrap_or_default();
    let standard = [
        ("get", Some(&mut methods.get), config.get.unwrap_or_default()),
        ("create", methods.create.as_mut(), settings(config.create)),
        ("update", methods.update.as_mut(), settings(config.update)),
        ("delete", methods.delete.as_mut(), settings(config.delete)),
    ];
    // A required field that one route of a method fills is not asked of its other routes.
    let filled = methods.routes.iter().map(|route| route.method.clone()).collect::<Vec<_>>();
    let routes = methods.routes.iter_mut().map(|route| {
        let taken =
            filled.iter().filter(|other| other.name == route.method.name).flat_map(|other| other.request.keys());
        let own = config.routes.iter().filter(|own| own.fields == route.fields).flat_map(|own| own.request.keys());
        let request = taken.chain(own).map(|field| (field.clone(), InputConfig::None)).collect();
        ("routes", Some(&mut route.method), MethodConfig { request, ..MethodConfig::default() })
    });
    for (key, method, config) in standard.into_iter().chain(routes) {
        let Some(method) = method else { continue };
        if let Some(descriptor) = draft.kind.methods.iter().find(|known| known.full_name() == method.name).cloned() {
            infer_options(draft, key, method, &descriptor, &config);
            add_fields(draft, key, method, &descriptor);
        }
    }
    // A List that needs something which only a spec could give is of no use.
    let is_usable = |list: &Method| {
        let request =
            draft.kind.methods.iter().find(|known| known.full_name() == list.name).map(MethodDescriptor::input);
        let unfilled = |field: FieldDescriptor| {
            annotations::has_behavior(&field, Behavior::Required) && !list.request.contains_key(field.name())
        };
        let in_spec = |input: &Input| !matches!(input, Input::Spec(path) if draft.kind.schema.find(draft.kind.schema.spec, path).is_none());
        !request.is_some_and(|request| request.fields().any(unfilled)) && list.request.values().all(in_spec)
    };
    if methods.list.take_if(|list| !is_usable(list)).is_some() {
        draft.explain("list", "none", "the List needs a field that nothing fills");
    }
    draft.kind.definition.methods = methods;
}

fn infer_options(
    draft: &Draft<'_>,
    key: &str,
    method: &mut Method,
    descriptor: &MethodDescriptor,
    config: &MethodConfig,
) {
    if method.request.contains_key("") {
        return;
    }
    for field in descriptor.input().fields() {
        let is_filled = method.request.keys().any(|path| path.split('.').next() == Some(field.name()));
        let is_required = annotations::has_behavior(&field, Behavior::Required);
        let is_plain = !field.is_map() && Leaf::of(&field.kind()).is_some_and(|leaf| leaf != Leaf::FieldMask);
        let name = naming::krm_name(field.name(), &draft.settings.acronyms);
        let is_free = draft.kind.schema.find(draft.kind.schema.spec, &name).is_none();
        let is_id = field.name().ends_with("_id") && key == "create";
        let is_option = key == "create"
            && draft.resource.plain.is_none()
            && is_plain
            && is_free
            && !is_id
            && field.name() != "allow_missing";
        if !is_filled && (is_required || is_option) && config.request.get(field.name()) != Some(&InputConfig::None) {
            let because =
                if is_required { "it is required, and nothing else fills it" } else { "it is an option of Create" };
            draft.explain_input(&method.name, field.name(), &Input::Spec(name.clone()), draft.evidence(because));
            method.request.insert(field.name().to_owned(), Input::Spec(name));
        }
    }
}

fn add_fields(draft: &mut Draft<'_>, key: &str, method: &Method, descriptor: &MethodDescriptor) {
    for (request_path, input) in &method.request {
        let schema = &mut draft.kind.schema;
        let (Input::Spec(path) | Input::Force { when: Some((path, _)) }) = input else { continue };
        let field = schema::resolve(&descriptor.input(), request_path).and_then(|mut path| path.pop());
        let Some(field) = field.filter(|_| schema.find(schema.spec, path).is_none()) else { continue };
        let element = Type::Leaf(match input {
            Input::Force { when: Some((_, Value::String(_))) } => Leaf::String,
            _ => Leaf::of(&schema::element_kind(&field)).unwrap_or(Leaf::Struct),
        });
        let ty = match () {
            () if field.is_map() => Type::Map(Box::new(element)),
            () if field.is_list() => Type::List(Box::new(element)),
            () => element,
        };
        let option = Field {
            comment: draft.behaviors.comments.of_field(&field),
            required: annotations::has_behavior(&field, Behavior::Required) && key == "create",
            ..Field::new("", Origin::Other(Source::Beside), ty, format!("Sent with {}.", descriptor.name()))
        };
        if let Err(why) = schema.insert(schema.spec, path, option) {
            draft.fail(&["methods", key], format!("`spec.{path}` cannot be added: {why}"), "give another path");
        }
        let because = format!("`{request_path}` of {}'s request takes it", descriptor.name());
        draft.explain_role(&format!("spec.{path}"), Role::Spec, draft.evidence(because));
    }
}
