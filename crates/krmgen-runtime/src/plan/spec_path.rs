//! Between spec paths and proto paths, for fields that the spec need not give.

use krmgen_definition::{Layout, ObjectId, Shape, Source};
use krmgen_kind::FieldError;
use prost_reflect::MessageDescriptor;

use crate::catalog::LoadedKind;
use crate::k8s::Object;
use crate::message::{element_kind, is_opaque, is_within, join};

/// The object that a shape holds, and whether its message is a map's entry.
fn object_of(shape: &Shape) -> Option<(ObjectId, bool)> {
    match shape {
        Shape::Object(id) => Some((*id, false)),
        Shape::Entries(id) => Some((*id, true)),
        Shape::List(inner) | Shape::Map(inner) | Shape::Wrapped(inner) | Shape::Single(inner) => object_of(inner),
        _ => None,
    }
}

/// The spec field that stands for exactly this proto path, such as `spec.lending.period`.
pub fn spec_path(layout: &Layout, proto_path: &str) -> Option<String> {
    fn search(layout: &Layout, id: ObjectId, wanted: &str) -> Option<String> {
        layout.objects.get(id)?.fields.iter().find_map(|field| match &field.source {
            Source::Proto(path) if path == wanted => Some(field.name.clone()),
            Source::Proto(path) if path.is_empty() || is_within(wanted, path) => {
                let rest = wanted[path.len()..].trim_start_matches('.');
                Some(join(&field.name, &search(layout, object_of(&field.shape)?.0, rest)?))
            }
            Source::BasicAuth { username, password } if password == wanted || username.as_deref() == Some(wanted) => {
                Some(field.name.clone())
            }
            _ => None,
        })
    }
    search(layout, layout.spec, proto_path).map(|path| join("spec", &path))
}

/// The proto path of `json_path` within the message at `path`, which the spec holds as JSON or as text.
fn within_json(resource: &MessageDescriptor, path: &str, json_path: &str) -> Option<String> {
    let (mut message, mut found) = (Some(resource.clone()), String::new());
    for name in path.split('.').chain(json_path.split('.')) {
        let holder = message.filter(|message| !is_opaque(message))?;
        let field = holder.get_field_by_name(name).or_else(|| holder.get_field_by_json_name(name))?;
        (message, found) = (element_kind(&field).as_message().cloned(), join(&found, field.name()));
    }
    Some(found)
}

/// What the `unmanaged` annotation says to leave alone.
#[derive(Clone, Default)]
pub struct Unmanaged {
    paths: Vec<String>,
    /// Single entries, each as the path of its map and its key.
    keys: Vec<(String, String)>,
}

impl Unmanaged {
    pub fn read(kind: &LoadedKind, object: &Object, mistakes: &mut Vec<FieldError>) -> Self {
        let (key, layout) = (kind.qualified("unmanaged"), &kind.definition.layout);
        let mut unmanaged = Self::default();
        let paths = object.annotation(&key).unwrap_or_default().split(',').map(str::trim);
        for path in paths.filter(|path| !path.is_empty()) {
            if unmanaged.add(kind, (layout.spec, false), "", path.strip_prefix("spec.").unwrap_or(path)).is_none() {
                let message = format!("{path:?} is not a field of the spec; name fields as in `spec.a.b`");
                mistakes.push(FieldError { path: format!("metadata.annotations.{key}"), message });
            }
        }
        unmanaged
    }

    /// Also leaves alone what is at this path within the spec, if that is a field.
    pub fn extend(&mut self, kind: &LoadedKind, spec_path: &str) {
        self.add(kind, (kind.definition.layout.spec, false), "", spec_path);
    }

    fn add(&mut self, kind: &LoadedKind, (id, entry): (ObjectId, bool), base: &str, spec_path: &str) -> Option<()> {
        let layout = &kind.definition.layout;
        let (name, rest) = spec_path.split_once('.').map_or((spec_path, None), |(name, rest)| (name, Some(rest)));
        let field = layout.objects.get(id)?.field(name)?;
        let step = match &field.source {
            Source::Proto(path) if entry && !path.is_empty() => path.strip_prefix("value")?.trim_start_matches('.'),
            Source::Proto(path) => path,
            Source::BasicAuth { username, password } => {
                self.paths.extend(username.iter().chain([password]).map(|path| join(base, path)));
                return Some(());
            }
            Source::Beside | Source::Unsupported(_) | Source::Ignored(_) => return Some(()),
        };
        let path = join(base, step);
        match (rest, &field.shape) {
            (Some(key), Shape::Map(_)) => self.keys.push((path, key.to_owned())),
            (Some(rest), Shape::String | Shape::Json) => self.paths.push(within_json(&kind.message, &path, rest)?),
            (Some(rest), shape) => self.add(kind, object_of(shape)?, &path, rest)?,
            // A group has no field of its own in the message.
            (None, Shape::Object(group)) if field.source == Source::Proto(String::new()) => {
                for member in &layout.objects.get(*group)?.fields {
                    self.add(kind, (*group, entry), base, &member.name)?;
                }
            }
            (None, _) => self.paths.push(path),
        }
        Some(())
    }

    pub fn covers(&self, path: &str) -> bool {
        self.paths.iter().any(|unmanaged| is_within(path, unmanaged))
    }

    pub fn covers_key(&self, path: &str, key: &str) -> bool {
        self.keys.iter().any(|(map, unmanaged)| map == path && unmanaged == key)
    }

    /// Whether anything at or beneath `path` is unmanaged.
    pub fn reaches_into(&self, path: &str) -> bool {
        self.paths.iter().chain(self.keys.iter().map(|(map, _)| map)).any(|unmanaged| is_within(unmanaged, path))
    }
}
