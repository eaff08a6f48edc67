//! Kinds whose collections are global, regional or zonal: the methods of each, and where a bare id lies.

use std::collections::BTreeMap;

use krmgen_definition::{Collection, HttpRule, Input, Method, RoutingParameter, Rpc, Scope};
use prost_reflect::{FieldDescriptor, MethodDescriptor};

use super::Draft;
use crate::resource::requests::{self, Inputs, Purpose};
use crate::resource::{Resource, operation};
use crate::schema::{self, Origin};
use crate::targets::{EXTERNAL_REF, Targets};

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
    let own = rpcs.get(own).cloned().unwrap_or_default();
    let wait = own.wait.as_ref().and(operation::wait_method(twin)).map(|wait| wait.full_name().to_owned());
    let rpc = Rpc { http, routing, wait, ..own };
    rpcs.insert(twin.full_name().to_owned(), rpc);
    draft.kind.methods.push(twin.clone());
}

/// Such an API takes no bare id of one of its resources. One is completed to the collection nearest the referrer's.
pub fn expand_ids(draft: &mut Draft<'_>, targets: &Targets) {
    let own = draft.resource.patterns.iter().filter_map(Scope::of).max();
    let Some(own) = own.filter(|_| draft.resource.has_own_service()) else { return };
    let fields = draft.kind.schema.objects.iter_mut().flat_map(|object| &mut object.fields);
    let sent = fields.filter(|field| matches!(field.origin, Origin::Proto(_)));
    for reference in sent.filter_map(|field| field.ty.reference_mut()) {
        // It may give some other value of the referent, such as an address.
        let is_name = |target: &&krmgen_definition::Target| target.value_from.iter().any(|path| path == EXTERNAL_REF);
        let keeps_names = reference.format.as_deref().is_none_or(|format| format == "{name}");
        let Some(target) = reference.targets.first().filter(|it| is_name(it) && keeps_names) else { continue };
        let referent = targets.0.iter().find(|it| it.target.kind == target.kind && it.service.is_some());
        let scoped = referent.iter().flat_map(|it| &it.patterns).filter_map(|it| Some((Scope::of(it)?, it)));
        let nearest = scoped.max_by_key(|(scope, _)| (*scope <= own).then_some(*scope));
        reference.expand = reference.expand.take().or(nearest.map(|(_, pattern)| pattern.clone()));
    }
}
