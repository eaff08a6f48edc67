//! A List whose items are stubs: messages of their own, with the name and a few other fields of the resource.

use krmgen_definition::{IdSource, Input, Method};
use prost_reflect::{FieldDescriptor, MethodDescriptor};

use super::Draft;
use crate::naming;
use crate::resource::requests::{self, Purpose};
use crate::targets::Targets;

/// Such a List gives `export` its names. It may hide a marker, so it cannot find what a lost create has made.
pub fn find_list(draft: &mut Draft<'_>, _: &Targets) {
    let is_named_by_client = draft.kind.definition.identity.id == IdSource::Client;
    if draft.settings.methods.lists_stubs {
        if !is_named_by_client {
            let cause = "a List of stubs cannot find a resource whose id the service picks";
            draft.fail(&["methods", "listsStubs"], cause, "set `methods.list: false` instead");
        }
        draft.kind.definition.methods.lists_stubs = true;
    }
    let is_open = draft.resource.list.is_none() && draft.settings.methods.list.is_none();
    let Some((list, items)) = candidate(draft).filter(|_| is_open && is_named_by_client) else { return };
    let request = requests::infer(&draft.resource, &list, Purpose::List);
    draft.explain("list", list.name(), "it is named after Get, and its items are stubs that hold the name");
    let methods = &mut draft.kind.definition.methods;
    methods.list = Some(Method { name: list.full_name().to_owned(), request, items: Some(items.name().to_owned()) });
    methods.lists_stubs = true;
    draft.kind.methods.push(list);
}

/// The method that is named as the resource's List would be, and the field with its stubs.
fn candidate(draft: &Draft<'_>) -> Option<(MethodDescriptor, FieldDescriptor)> {
    let get = draft.resource.get.as_ref().filter(|get| get.output() == draft.kind.message)?;
    let name = format!("List{}", naming::plural(get.name().strip_prefix("Get").filter(|noun| !noun.is_empty())?));
    let list = get.parent_service().methods().find(|method| method.name() == name)?;
    let items = list.output().fields().find(|field| field.is_list() && holds_the_name(draft, field))?;
    Some((list, items))
}

fn holds_the_name(draft: &Draft<'_>, items: &FieldDescriptor) -> bool {
    let mut naming =
        draft.kind.definition.identity.fields.iter().filter(|(_, input)| matches!(input, Input::Name | Input::Id));
    naming.any(|(path, _)| {
        let top = path.split('.').next().unwrap_or_default();
        let theirs = items.kind().as_message().and_then(|stub| stub.get_field_by_name(top));
        theirs.zip(draft.kind.message.get_field_by_name(top)).is_some_and(|(theirs, ours)| theirs.kind() == ours.kind())
    })
}
