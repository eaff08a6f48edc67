//! The field of an object that a service means when it names a field of a request.

use krmgen_definition::{Definition, Field, Input, Method, NamePart, ObjectId, Shape, Source};
use krmgen_kind::hooks::Verb;
use serde_json::Value;

use crate::k8s::json_at;
use crate::message::join;

/// Such as `spec.engine.horsePower` for `tractor.engine.horse_power`. None if the object has no such field.
pub fn object_path(definition: &Definition, spec: &Value, verb: Verb, field: &str) -> Option<String> {
    let (steps, paths) = (steps(field)?, Paths { definition, spec });
    let inputs = methods_for(definition, verb).flat_map(|method| &method.request);
    let mut inputs: Vec<_> = inputs.filter_map(|(path, input)| Some((input, after(&steps, path)?))).collect();
    inputs.sort_by_key(|(_, rest)| rest.len());
    inputs.into_iter().find_map(|(input, rest)| paths.of_input(input, rest)).or_else(|| paths.in_resource(&steps))
}

/// An operation's error does not say which of them began it.
fn methods_for(definition: &Definition, verb: Verb) -> impl Iterator<Item = &Method> {
    let methods = &definition.methods;
    let undelete = methods.soft_delete.iter().flat_map(|marker| &marker.undelete);
    let all: Vec<_> = match verb {
        Verb::Create => methods.create.iter().chain(undelete).collect(),
        Verb::Update => methods.update.iter().chain(methods.routes.iter().map(|route| &route.method)).collect(),
        Verb::Delete => methods.delete.iter().collect(),
        _ => methods.list.iter().chain([&methods.get]).collect(),
    };
    all.into_iter()
}

#[derive(Clone, Copy)]
enum Step<'a> {
    /// A field, or the key of a map.
    Name(&'a str),
    /// In brackets: an index, or the key of a map.
    Element(&'a str),
}

impl<'a> Step<'a> {
    fn text(self) -> &'a str {
        let (Self::Name(text) | Self::Element(text)) = self;
        text
    }
}

fn steps(mut path: &str) -> Option<Vec<Step<'_>>> {
    let mut steps = Vec::new();
    while !path.is_empty() {
        let (step, rest) = if let Some(inside) = path.strip_prefix('[') {
            let (element, rest) = inside.split_once(']')?;
            (Step::Element(element.trim_matches(['"', '\''])), rest)
        } else {
            let (name, rest) = path.split_at(path.find(['.', '[']).unwrap_or(path.len()));
            (Step::Name(name), rest)
        };
        steps.push(step);
        path = rest.strip_prefix('.').unwrap_or(rest);
    }
    (!steps.is_empty()).then_some(steps)
}

/// The steps that follow a proto path, whose names they may have in either case.
fn after<'s, 'a>(steps: &'s [Step<'a>], path: &str) -> Option<&'s [Step<'a>]> {
    let plain = |name: &str| name.replace('_', "").to_ascii_lowercase();
    path.split_terminator('.').try_fold(steps, |steps, name| match steps {
        [Step::Name(first), rest @ ..] if plain(first) == plain(name) => Some(rest),
        _ => None,
    })
}

fn dotted(steps: &[Step<'_>]) -> String {
    steps.iter().flat_map(|step| [".", step.text()]).collect()
}

struct Paths<'a> {
    definition: &'a Definition,
    spec: &'a Value,
}

impl Paths<'_> {
    fn of_input(&self, input: &Input, rest: &[Step<'_>]) -> Option<String> {
        let identity = &self.definition.identity;
        match input {
            Input::Body => self.in_resource(rest),
            Input::Field(path) => self.in_resource(&[&steps(path)?, rest].concat()),
            Input::Spec(path) => Some(join("spec", path)),
            _ if !rest.is_empty() => None,
            Input::Id | Input::Name if identity.id_field.is_some() => {
                let given = identity.id_field.as_ref().filter(|field| json_at(self.spec, field).is_some());
                Some(given.map_or("metadata.name".to_owned(), |field| join("spec", field)))
            }
            Input::Name | Input::Parent => self.name_parts(|_| true),
            Input::Variable(wanted) => self.name_parts(|part| match part {
                NamePart::Container { container, .. } => container.singular() == wanted,
                NamePart::Parent { pattern, .. } => pattern.variables().any(|variable| variable == wanted),
                NamePart::Variable { variable, .. } => variable == wanted,
            }),
            _ => None,
        }
    }

    /// Those that the spec gives, and not an annotation or a default.
    fn name_parts(&self, is_meant: impl Fn(&NamePart) -> bool) -> Option<String> {
        let parts = self.definition.identity.forms.iter().flat_map(|form| &form.parts).filter(|part| is_meant(part));
        let fields = parts.filter_map(NamePart::field);
        let mut paths: Vec<_> =
            fields.filter(|field| json_at(self.spec, field).is_some()).map(|field| join("spec", field)).collect();
        paths.sort();
        paths.dedup();
        (!paths.is_empty()).then(|| paths.join(" or "))
    }

    fn in_resource(&self, steps: &[Step<'_>]) -> Option<String> {
        let Definition { identity, labels, layout, .. } = self.definition;
        let is_meant = |path: &str| after(steps, path).is_some_and(<[_]>::is_empty);
        if let Some((_, input)) = identity.fields.iter().find(|(path, _)| is_meant(path)) {
            return self.of_input(input, &[]);
        }
        let in_spec = |steps| Some(format!("spec{}", self.in_object(layout.spec, steps, self.spec)?));
        if let Some(key) = labels.as_ref().and_then(|labels| after(steps, &labels.field)) {
            let field = in_spec(&steps[..steps.len() - key.len()]);
            let is_given = |path: &String| path.strip_prefix("spec.").and_then(|at| json_at(self.spec, at)).is_some();
            return Some(field.filter(is_given).unwrap_or_else(|| "metadata.labels".to_owned()) + &dotted(key));
        }
        in_spec(steps)
    }

    /// The path from an object, starting with its dot. Of alternatives, the one that the spec gives is meant.
    fn in_object(&self, id: ObjectId, steps: &[Step<'_>], value: &Value) -> Option<String> {
        if steps.is_empty() {
            return Some(String::new());
        }
        let mut fields: Vec<_> = self.definition.layout.objects.get(id)?.fields.iter().collect();
        fields.sort_by_key(|field| value[&field.name].is_null());
        let within = |field: &&Field| {
            let beneath = match &field.source {
                Source::Proto(path) => self.in_value(&field.shape, after(steps, path)?, &value[&field.name])?,
                Source::BasicAuth { username, password } => {
                    username.iter().chain([password]).find_map(|path| after(steps, path)).map(|_| String::new())?
                }
                _ => return None,
            };
            Some(format!(".{}{beneath}", field.name))
        };
        // A message that the spec shows only by a field of it.
        let hoisted = |field: &&Field| {
            let Source::Proto(path) = &field.source else { return None };
            let (outer, _) = path.match_indices('.').nth(steps.len() - 1)?;
            after(steps, &path[..outer]).map(|_| format!(".{}", field.name))
        };
        fields.iter().find_map(within).or_else(|| fields.iter().find_map(hoisted))
    }

    fn in_value(&self, shape: &Shape, steps: &[Step<'_>], value: &Value) -> Option<String> {
        let [first, rest @ ..] = steps else { return Some(String::new()) };
        let index = first.text().parse::<usize>().ok();
        Some(match (shape, index) {
            (Shape::Object(id), _) => self.in_object(*id, steps, value)?,
            (Shape::List(inner), Some(index)) => format!("[{index}]{}", self.in_value(inner, rest, &value[index])?),
            (Shape::List(inner), None) => self.in_value(inner, steps, &value[0])?,
            (Shape::Wrapped(inner), _) => format!("[0]{}", self.in_value(inner, steps, &value[0])?),
            (Shape::Single(inner), _) => self.in_value(inner, if index.is_some() { rest } else { steps }, value)?,
            // An index counts the entries in the order that they were sent in, which is not the spec's.
            (Shape::Map(_), Some(_)) if value[first.text()].is_null() => String::new(),
            (Shape::Map(inner), _) if matches!(**inner, Shape::Object(_)) => {
                format!(".{}{}", first.text(), self.in_value(inner, rest, &value[first.text()])?)
            }
            (Shape::Map(_) | Shape::Json, _) => dotted(steps),
            (Shape::Entries(id), _) => self.in_entry(*id, first.text(), rest, value).unwrap_or_default(),
            // The spec has one value for all of it, as for a duration.
            _ => String::new(),
        })
    }

    fn in_entry(&self, id: ObjectId, key: &str, rest: &[Step<'_>], entries: &Value) -> Option<String> {
        let fields = &self.definition.layout.objects.get(id)?.fields;
        let name = &fields.iter().find(|field| matches!(&field.source, Source::Proto(path) if path == "key"))?.name;
        let has_key = |entry: &Value| entry[name] == key || key.parse::<Value>().is_ok_and(|key| entry[name] == key);
        let index = entries.as_array()?.iter().position(has_key)?;
        let steps = [&[Step::Name("value")], rest].concat();
        let beneath = self.in_object(id, &steps, &entries[index]).filter(|_| !rest.is_empty());
        Some(format!("[{index}]{}", beneath.unwrap_or_default()))
    }
}
