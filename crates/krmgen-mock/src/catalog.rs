//! The kinds that the mock serves, and what each method does for them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use krmgen_definition::{Definition, Method};
use prost_reflect::{DescriptorPool, MethodDescriptor};

use crate::resource::Kind;
use crate::{Api, Error};

const GET_OPERATION: &str = "google.longrunning.Operations.GetOperation";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verb {
    Get,
    List,
    Create,
    Update,
    /// Updates these top-level fields.
    Route(Vec<String>),
    Delete,
    Undelete,
}

impl Verb {
    pub fn writes(&self) -> bool {
        !matches!(self, Self::Get | Self::List)
    }
}

/// What one method does for one kind.
pub struct Handler {
    pub kind: Arc<Kind>,
    pub verb: Verb,
    pub method: Method,
    pub descriptor: MethodDescriptor,
}

pub struct Catalog {
    pub pools: Vec<DescriptorPool>,
    kinds: Vec<Arc<Kind>>,
    handlers: BTreeMap<String, Vec<Arc<Handler>>>,
    polls: BTreeSet<String>,
}

impl Catalog {
    pub fn new(apis: Vec<Api>) -> Result<Self, Error> {
        let polls = BTreeSet::from([GET_OPERATION.to_owned()]);
        let mut catalog = Self { pools: Vec::new(), kinds: Vec::new(), handlers: BTreeMap::new(), polls };
        for Api { pool, definitions } in apis {
            for definition in definitions {
                catalog.add(&pool, definition)?;
            }
            catalog.pools.push(pool);
        }
        Ok(catalog)
    }

    fn add(&mut self, pool: &DescriptorPool, definition: Definition) -> Result<(), Error> {
        let name = definition.kind.clone();
        let lacks = |symbol: &str| Error::Descriptors { kind: name.clone(), symbol: symbol.to_owned() };
        let message = pool.get_message_by_name(&definition.message).ok_or_else(|| lacks(&definition.message))?;
        let kind = Arc::new(Kind { definition, message });
        for (verb, method) in verbs(&kind.definition) {
            let descriptor = find_method(pool, &method.name).ok_or_else(|| lacks(&method.name))?;
            let handler = Handler { kind: kind.clone(), verb, method: method.clone(), descriptor };
            self.handlers.entry(method.name.clone()).or_default().push(Arc::new(handler));
        }
        self.polls.extend(kind.definition.protocol.operation.iter().map(|rules| rules.poll.name.clone()));
        self.kinds.push(kind);
        Ok(())
    }

    pub fn kind(&self, name: &str) -> Option<&Arc<Kind>> {
        self.kinds.iter().find(|kind| kind.definition.kind == name)
    }

    pub fn handlers(&self, method: &str) -> &[Arc<Handler>] {
        self.handlers.get(method).map_or(&[], Vec::as_slice)
    }

    pub fn is_poll(&self, method: &str) -> bool {
        self.polls.contains(method)
    }

    /// The full names of the methods that are served.
    pub fn methods(&self) -> impl Iterator<Item = &str> {
        self.handlers.keys().chain(&self.polls).map(String::as_str)
    }

    pub fn descriptor(&self, method: &str) -> Option<MethodDescriptor> {
        let served = self.handlers(method).first().map(|handler| handler.descriptor.clone());
        served.or_else(|| self.pools.iter().find_map(|pool| find_method(pool, method)))
    }
}

fn verbs(definition: &Definition) -> Vec<(Verb, &Method)> {
    let methods = &definition.methods;
    let standard = [
        (Verb::Get, Some(&methods.get)),
        (Verb::List, methods.list.as_ref()),
        (Verb::Create, methods.create.as_ref()),
        (Verb::Update, methods.update.as_ref()),
        (Verb::Delete, methods.delete.as_ref()),
        (Verb::Undelete, methods.soft_delete.as_ref().and_then(|soft| soft.undelete.as_ref())),
    ];
    let routes = methods.routes.iter().map(|route| (Verb::Route(route.fields.clone()), &route.method));
    routes.chain(standard.into_iter().filter_map(|(verb, method)| Some((verb, method?)))).collect()
}

fn find_method(pool: &DescriptorPool, name: &str) -> Option<MethodDescriptor> {
    let (service, method) = name.rsplit_once('.')?;
    pool.get_service_by_name(service)?.methods().find(|candidate| candidate.name() == method)
}
