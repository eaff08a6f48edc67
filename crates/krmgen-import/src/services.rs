//! Groups methods into services, and names them as the standard methods of a resource are named.
//!
//! A document repeats a method under each parent that a resource can have. Such twins become one method with several
//! bindings, so that one kind can serve all the parents.

use std::collections::BTreeMap;

use krmgen_model::naming::singular;

use crate::document::{Method, Schema};
use crate::methods::Located;
use crate::names::{Scope, upper};

/// The methods of a resource, under any of its parents.
pub struct Group<'a> {
    /// The path of the first resource.
    pub resource: &'a [&'a str],
    pub calls: Vec<Call<'a>>,
}

/// A method and its twins.
pub struct Call<'a> {
    pub name: String,
    pub first: &'a Located<'a>,
    pub twins: Vec<&'a Located<'a>>,
}

pub fn group<'a>(methods: &'a [Located<'a>]) -> Vec<Group<'a>> {
    // The first binding gives a kind its main form of name, and most resources lie in projects.
    let mut by_resource: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for method in methods {
        by_resource.entry((method.resource.first() != Some(&"projects"), &method.resource)).or_default().push(method);
    }
    let mut groups: Vec<Group<'a>> = Vec::new();
    for ((_, resource), methods) in by_resource {
        let mut scope = Scope::default();
        let calls = methods.into_iter().map(|first| {
            let name = scope.claim(&standard_name(first).unwrap_or_else(|| upper(first.name)));
            Call { name, first, twins: Vec::new() }
        });
        let calls: Vec<_> = calls.collect();
        let home = groups.iter().position(|group| group.can_take(resource, &calls)).unwrap_or(groups.len());
        if home == groups.len() {
            groups.push(Group { resource, calls: Vec::new() });
        }
        for call in calls {
            // The standard methods of a resource must stay together. Any other may join a twin in any service.
            let may_join = |index: usize| index == home || standard_name(call.first).is_none();
            let near = groups.iter_mut().enumerate().filter(|(index, _)| may_join(*index));
            match near.flat_map(|(_, group)| &mut group.calls).find(|known| known.is_twin_of(&call)) {
                Some(known) => known.twins.push(call.first),
                None => groups[home].calls.push(call),
            }
        }
    }
    groups.retain(|group| !group.calls.is_empty());
    groups
}

impl Group<'_> {
    /// Whether `resource` is this one under another parent: they share a method, and differ in none.
    fn can_take(&self, resource: &[&str], calls: &[Call<'_>]) -> bool {
        let namesakes =
            calls.iter().filter_map(|call| Some((call, self.calls.iter().find(|own| own.name == call.name)?)));
        let agreement: Vec<_> = namesakes.map(|(call, own)| own.is_twin_of(call)).collect();
        self.resource.last() == resource.last() && !agreement.is_empty() && !agreement.contains(&false)
    }
}

impl Call<'_> {
    /// Twins send the same request to the same URL, and differ only in the names that they take.
    fn is_twin_of(&self, other: &Self) -> bool {
        self.name == other.name && signature(self.first.method) == signature(other.first.method)
    }
}

fn signature(method: &Method) -> impl PartialEq {
    fn shape(schema: &Schema) -> impl PartialEq {
        (&schema.reference, &schema.kind, &schema.format, &schema.values, schema.repeated, schema.required)
    }
    let parameters: Vec<_> = method.parameters.iter().map(|(name, schema)| (name, shape(schema))).collect();
    (&method.verb, &method.path, parameters, method.request.as_ref().map(shape), method.response.as_ref().map(shape))
}

fn standard_name(method: &Located<'_>) -> Option<String> {
    let collection = upper(method.resource.last()?);
    let has = |sibling: &str| method.siblings.contains_key(sibling);
    let verb = match method.name {
        "list" => return Some(format!("List{collection}")),
        "get" => "Get",
        "create" => "Create",
        "insert" if !has("create") => "Create",
        // Of the two, a kind should use the one that keeps what it is not sent.
        "update" if has("patch") => "Replace",
        "update" | "patch" => "Update",
        "delete" => "Delete",
        "undelete" => "Undelete",
        _ => return None,
    };
    Some(format!("{verb}{}", singular(&collection)))
}
