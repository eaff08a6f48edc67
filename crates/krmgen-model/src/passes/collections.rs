//! The methods of a kind's other collections: the regional one beside the global one, or the like.

use std::collections::BTreeMap;

use krmgen_definition::{Collection, HttpRule, Input, Method, RoutingParameter, Rpc};
use prost_reflect::{FieldDescriptor, MethodDescriptor};

use super::Draft;
use crate::resource::requests::{self, Inputs, Purpose};
use crate::resource::{Resource, operation};
use crate::schema;
use crate::targets::Targets;

/// Comes once the first collection's requests are complete, since the others' are made from them.
pub fn lay_out_collections(draft: &mut Draft<'_>, _: &Targets) {
    for resource in draft.resource.elsewhere.clone() {
        let (own, mut methods) = (draft.kind.definition.methods.clone(), BTreeMap::new());
        for method in own.all() {
            let in_parent = [&own.create, &own.list].into_iter().flatten().any(|other| other == method);
            methods.extend(counterpart(draft, &resource, method, in_parent).map(|twin| (method.name.clone(), twin)));
        }
        if let Some(update) = own.update.as_ref().and_then(|update| methods.get(&update.name)).cloned() {
            for route in &own.routes {
                methods.entry(route.method.name.clone()).or_insert_with(|| update.clone());
            }
        }
        methods.extend(poll(draft, &resource));
        let collections = resource.patterns.into_iter().map(|pattern| Collection { pattern, methods: methods.clone() });
        draft.kind.definition.methods.collections.extend(collections);
    }
}

/// The method of the same name in the service of `resource`, with the same inputs.
fn counterpart(draft: &mut Draft<'_>, resource: &Resource, method: &Method, in_parent: bool) -> Option<Method> {
    let own = draft.kind.methods.iter().find(|known| known.full_name() == method.name)?.clone();
    let twin = resource.get.as_ref()?.parent_service().methods().find(|twin| twin.name() == own.name())?;
    let locates = |input: &Input| matches!(input, Input::Variable(_) | Input::Id);
    let mut request: Inputs = requests::infer(resource, &twin, if in_parent { Purpose::List } else { Purpose::Delete });
    request.retain(|_, input| locates(input));
    for (path, input) in method.request.iter().filter(|(_, input)| !locates(input)) {
        match same_place(path, &own, &twin) {
            Some(path) => drop(request.insert(path, input.clone())),
            None if matches!(input, Input::RequestId | Input::ValidateOnly | Input::PageSize) => {}
            None => return None,
        }
    }
    describe(draft, &method.name, &twin);
    Some(Method { name: twin.full_name().to_owned(), request, items: method.items.clone() })
}

/// The field of `twin`'s request that is `path` in `own`'s. Each may have another name for its one message.
fn same_place(path: &str, own: &MethodDescriptor, twin: &MethodDescriptor) -> Option<String> {
    let is_message = |field: &FieldDescriptor| field.kind().as_message().is_some();
    let renamed = || {
        let first = own.input().get_field_by_name(path.split('.').next()?).filter(is_message)?;
        Some(format!("{}{}", twin.input().fields().find(is_message)?.name(), &path[first.name().len()..]))
    };
    [Some(path.to_owned()), renamed()].into_iter().flatten().find(|path| schema::resolve(&twin.input(), path).is_some())
}

fn poll(draft: &mut Draft<'_>, resource: &Resource) -> Option<(String, Method)> {
    let own = draft.kind.definition.protocol.operation.as_ref()?.poll.name.clone();
    let create = resource.create.as_ref()?;
    let poll = operation::poll_method(create, &operation::handle(create, &resource.message, None)?)?;
    describe(draft, &own, &poll);
    Some((own, operation::infer(resource, &poll).poll))
}

/// It ends as the method called `own` does, and travels by its own URL.
fn describe(draft: &mut Draft<'_>, own: &str, twin: &MethodDescriptor) {
    let rpcs = &mut draft.kind.definition.protocol.methods;
    let (http, routing) = (HttpRule::of(twin), RoutingParameter::of(twin));
    let rpc = Rpc { http, routing, ..rpcs.get(own).cloned().unwrap_or_default() };
    rpcs.insert(twin.full_name().to_owned(), rpc);
    draft.kind.methods.push(twin.clone());
}
