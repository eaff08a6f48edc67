//! Writes a resource's name into the spec in full, so that no default of a namespace can redirect it.

use krmgen_definition::{Layout, NamePart, Scope, Shape};
use krmgen_kind::ResourceName;
use serde_json::{Value, json};

use crate::catalog::LoadedKind;
use crate::k8s::Object;
use crate::plan::container_of;

pub fn write(kind: &LoadedKind, name: &ResourceName, object: &mut Object) {
    let identity = &kind.definition.identity;
    let leading = |length| name.as_str().split('/').take(length).collect::<Vec<_>>().join("/");
    let mut set = |field: &str, id: &str, whole: &str| {
        let value = match shape_at(&kind.definition.layout, field) {
            Some(Shape::Reference(_)) => json!({"external": whole}),
            Some(Shape::Integer) => id.parse::<i64>().map_or_else(|_| id.into(), Value::from),
            _ => id.into(),
        };
        *field.split('.').fold(&mut object.0["spec"], |holder, step| &mut holder[step]) = value;
    };
    if let Some(field) = &identity.id_field {
        let short = identity.short_id(name.id());
        let is_enough = identity.whole_id(short, |variable| name.get(variable).map(str::to_owned)) == name.id();
        let id = if is_enough { short } else { name.id() };
        set(field, id, id);
    }
    if let Some(field) = identity.location_field.as_ref().filter(|_| Scope::of(name.pattern()) == Some(Scope::Global)) {
        set(field, Scope::GLOBAL, Scope::GLOBAL);
    }
    let mut container = container_of(name.pattern())
        .filter(|(_, variable)| name.pattern().id_variable() != Some(variable))
        .and_then(|(container, variable)| Some((container, name.get(variable)?)));
    let form = identity.forms.iter().find(|form| form.pattern == *name.pattern());
    for part in form.into_iter().flat_map(|form| &form.parts) {
        match part {
            NamePart::Container { field: Some(field), .. } => {
                set(field, name.as_str().split('/').nth(1).unwrap_or_default(), &leading(2));
                container = None;
            }
            NamePart::Parent { pattern, field } => {
                let parent = leading(pattern.segments().len());
                set(field, &parent, &parent);
                container = None;
            }
            NamePart::Variable { variable, field: Some(field), .. } => {
                name.get(variable).inspect(|value| set(field, value, value));
            }
            NamePart::Container { field: None, .. } | NamePart::Variable { field: None, .. } => {}
        }
    }
    if let Some((container, id)) = container {
        object.0["metadata"]["annotations"][kind.qualified(&format!("{}-id", container.singular()))] = id.into();
    }
}

fn shape_at<'a>(layout: &'a Layout, path: &str) -> Option<&'a Shape> {
    let mut steps = path.split('.');
    let first = &layout.objects.get(layout.spec)?.field(steps.next()?)?.shape;
    steps.try_fold(first, |shape, step| match shape {
        Shape::Object(id) => Some(&layout.objects.get(*id)?.field(step)?.shape),
        _ => None,
    })
}
