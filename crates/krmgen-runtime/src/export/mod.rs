//! From a resource to the manifest that adopts it unchanged, with no I/O.

mod agreement;
mod installed;
mod labels;
mod name_parts;
mod object_names;
mod spec;

pub use installed::fit;
use krmgen_kind::ResourceName;
pub use object_names::object_names;
use prost_reflect::DynamicMessage;
use serde_json::json;

use crate::catalog::LoadedKind;
use crate::k8s::{ApiType, Object};
use crate::plan::{Blocked, DeletionPolicy};

/// A manifest, and what its reader should know.
pub struct Exported {
    pub object: Object,
    pub notes: Vec<String>,
    /// What a person has to put right before it is applied.
    pub defects: Vec<String>,
}

/// What the resource does not say of its object.
#[derive(Clone, Copy)]
pub struct Placement<'a> {
    pub name: &'a str,
    pub namespace: Option<&'a str>,
    pub deletion_policy: DeletionPolicy,
}

/// An object that names the resource, and has no opinion on it.
pub fn naming(kind: &LoadedKind, name: &ResourceName, placement: Placement<'_>) -> Object {
    let policy = match placement.deletion_policy {
        DeletionPolicy::Delete => "delete",
        DeletionPolicy::Abandon => "abandon",
    };
    let api = ApiType::of(kind.code.names());
    let metadata = json!({"name": placement.name, "annotations": {kind.qualified("deletion-policy"): policy}});
    let mut object =
        Object(json!({"apiVersion": api.api_version(), "kind": api.kind, "metadata": metadata, "spec": {}}));
    if let Some(namespace) = placement.namespace.filter(|_| !kind.definition.cluster_scoped) {
        object.0["metadata"]["namespace"] = namespace.into();
    }
    name_parts::write(kind, name, &mut object);
    object
}

/// Completes `object`, which is from [`naming`], with what the resource holds.
pub fn describe(
    kind: &LoadedKind,
    name: &ResourceName,
    object: Object,
    resource: &DynamicMessage,
) -> Result<Exported, Blocked> {
    let mut exported = Exported { object, notes: Vec::new(), defects: Vec::new() };
    let mut shown = spec::writable(kind, resource);
    labels::place(kind, &mut shown, &mut exported);
    exported.object.0["spec"] = spec::map(kind, &shown)?;
    name_parts::write(kind, name, &mut exported.object);
    spec::tidy(kind, resource, &mut exported);
    if exported.defects.is_empty() {
        agreement::ensure(kind, name, resource, &mut exported);
    }
    Ok(exported)
}

#[cfg(test)]
mod tests {
    use krmgen_definition::{Container, NamePart};

    use super::*;
    use crate::plan::tests::fixture::{Case, NAME, resource};

    fn export(kind: &LoadedKind) -> Exported {
        let name = kind.definition.identity.parse(NAME).unwrap();
        let placement = Placement { name: "one", namespace: None, deletion_policy: DeletionPolicy::Abandon };
        describe(kind, &name, naming(kind, &name, placement), &resource(json!({"size": 2, "password": "hush"})))
            .unwrap()
    }

    #[test]
    fn a_required_secret_is_left_for_a_person_to_add() {
        let mut kind = Case::new(json!({})).kind;
        kind.definition.layout.objects[0].fields.iter_mut().for_each(|field| field.required = field.name == "password");
        let exported = export(&kind);
        assert_eq!(exported.defects, ["spec.password is required, and cannot be read: add it"]);
        assert_eq!(exported.object.spec().get("password"), None);
    }

    #[test]
    fn a_required_message_that_the_resource_lacks_is_empty() {
        let mut kind = Case::new(json!({})).kind;
        kind.definition.layout.objects[0].fields.iter_mut().for_each(|field| field.required = field.name == "tuning");
        let exported = export(&kind);
        assert_eq!((&exported.object.spec()["tuning"], exported.defects), (&json!({}), vec![]));
    }

    #[test]
    fn a_project_that_the_spec_has_no_field_for_goes_in_the_annotation() {
        let mut kind = Case::new(json!({})).kind;
        kind.definition.identity.forms[0].parts[0] = NamePart::Container { container: Container::Project, field: None };
        let exported = export(&kind);
        assert_eq!((exported.object.annotation("example.com/project-id"), exported.defects), (Some("demo"), vec![]));
    }
}
