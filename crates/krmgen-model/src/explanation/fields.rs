//! The roles of each field that the CRD shows, and the top-level fields that it does not.

use std::collections::HashSet;

use prost_reflect::FieldDescriptor;
use serde::Serialize;

use super::{Reason, Role};
use crate::Kind;
use crate::schema::{Field, Type, dotted};

/// One field.
#[derive(Debug, Serialize)]
pub struct FieldRoles {
    /// Such as `spec.cover.url`. None for a field that the CRD does not show.
    pub path: Option<String>,
    /// None for a field that is not in the message.
    pub proto: Option<String>,
    pub roles: Vec<FieldRole>,
}

/// One role of a field.
#[derive(Debug, Serialize)]
pub struct FieldRole {
    pub role: Role,
    /// The kinds that a reference can name.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub kinds: Vec<String>,
    /// None where nothing had to be decided: the field is no output, or it lies in one or leads to one.
    #[serde(flatten)]
    pub reason: Option<Reason>,
}

pub fn of(kind: &Kind) -> Vec<FieldRoles> {
    let (mut fields, mut shown) = (Vec::new(), HashSet::new());
    for (root, name, side) in [(kind.schema.spec, "spec", Role::Spec), (kind.schema.status, "status", Role::Status)] {
        kind.schema.walk(root, &mut |along| {
            let Some(field) = along.last() else { return false };
            let path = along.iter().fold(name.to_owned(), |path, field| format!("{path}.{}", field.name));
            let proto: Vec<_> = along.iter().filter_map(|it| it.mapping()).flat_map(|to| to.path.clone()).collect();
            shown.extend(proto.first().map(|top| top.name().to_owned()));
            match field.mapping() {
                // It only groups other fields.
                Some(mapping) if mapping.path.is_empty() => {}
                Some(_) => fields.extend(mapped(kind, path, field, &proto, side)),
                None => {
                    let reason = kind.record.role(&[&path], side).cloned();
                    let mut roles = vec![FieldRole { role: side, kinds: Vec::new(), reason: reason.clone() }];
                    roles.extend(reference(kind, field, &proto, reason));
                    fields.push(FieldRoles { path: Some(path), proto: None, roles });
                }
            }
            true
        });
    }
    for field in kind.message.fields().filter(|field| !shown.contains(field.name())) {
        let reason = |role| kind.record.role(&[field.name(), field.full_name()], role).cloned();
        let reason = reason(Role::Hidden).or_else(|| reason(Role::Secret));
        let roles = vec![FieldRole { role: Role::Hidden, kinds: Vec::new(), reason }];
        fields.push(FieldRoles { path: None, proto: Some(field.name().to_owned()), roles });
    }
    fields
}

fn mapped(kind: &Kind, path: String, field: &Field, along: &[FieldDescriptor], side: Role) -> Option<FieldRoles> {
    let (proto, descriptor) = (dotted(along), along.last()?);
    let behavior = kind.definition.rules.of(&proto, descriptor);
    let explained = |role| FieldRole {
        role,
        kinds: Vec::new(),
        reason: kind.record.role(&[&proto, descriptor.full_name()], role).cloned(),
    };
    let is_input = side == Role::Spec;
    let candidates = [
        (side, true),
        (Role::Immutable, is_input && behavior.immutable),
        (Role::Secret, behavior.secret),
        (Role::Redacted, behavior.sensitive),
        (Role::Unreadable, is_input && behavior.unreadable),
    ];
    let mut roles: Vec<_> =
        candidates.into_iter().filter(|(_, holds)| *holds).map(|(role, _)| explained(role)).collect();
    roles.extend(reference(kind, field, along, None));
    Some(FieldRoles { path: Some(path), proto: Some(proto), roles })
}

/// A choice, or the key of an entry, is a reference by a setting of the field that holds it.
fn reference(kind: &Kind, field: &Field, along: &[FieldDescriptor], own: Option<Reason>) -> Option<FieldRole> {
    let Type::Reference(reference) = field.ty.innermost() else { return None };
    let at = |end: usize| kind.record.role(&[&dotted(&along[..=end]), along[end].full_name()], Role::Reference);
    let reason = own.or_else(|| (0..along.len()).rev().take(2).find_map(at).cloned());
    let referents = reference.targets.iter().map(|target| target.kind.clone()).collect();
    Some(FieldRole { role: Role::Reference, kinds: referents, reason })
}
