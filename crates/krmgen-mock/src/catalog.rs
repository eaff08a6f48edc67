//! The kinds that the mock serves, and what each method does for them.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use krmgen_definition::{Definition, Input, Method, Part, PolicyRules, Rpc, UpdateStyle, find_method};
use prost_reflect::{DescriptorPool, MessageDescriptor, MethodDescriptor};
use prost_types::field_descriptor_proto::Type;
use prost_types::{DescriptorProto, FieldDescriptorProto, FileDescriptorProto};

use crate::resource::Kind;
use crate::shared::PolicyHandler;
use crate::{Api, Error, fields};

pub const GET_OPERATION: &str = "google.longrunning.Operations.GetOperation";

/// Declared here, since an API's descriptors need not hold it.
static GET_OPERATION_REQUEST: LazyLock<Option<MessageDescriptor>> = LazyLock::new(|| {
    let (name, r#type) = (Some("name".to_owned()), Some(Type::String.into()));
    let field = vec![FieldDescriptorProto { name, number: Some(1), r#type, ..Default::default() }];
    let message_type = vec![DescriptorProto { name: Some("Request".to_owned()), field, ..Default::default() }];
    let file = FileDescriptorProto { name: Some("request.proto".to_owned()), message_type, ..Default::default() };
    let mut pool = DescriptorPool::new();
    pool.add_file_descriptor_proto(file).ok()?;
    pool.all_messages().next()
});

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verb {
    Get,
    List,
    /// Reads this added field, and returns it at that proto path.
    SideRead {
        field: String,
        from: String,
    },
    Create,
    Update,
    /// Updates these top-level fields.
    Route(Vec<String>),
    Delete,
    Undelete,
}

impl Verb {
    pub fn writes(&self) -> bool {
        !matches!(self, Self::Get | Self::List | Self::SideRead { .. })
    }
}

/// What one method does for one kind.
pub struct Handler {
    pub kind: Arc<Kind>,
    pub verb: Verb,
    pub method: Method,
    pub descriptor: MethodDescriptor,
}

impl Handler {
    pub fn rpc(&self) -> Option<&Rpc> {
        self.kind.definition.protocol.methods.get(&self.method.name)
    }

    /// For a route that gives its field one value, which its request does not hold: that field, and the value.
    pub fn sets(&self) -> Option<(&String, &String)> {
        let routes = self.kind.definition.methods.routes.iter();
        let mut own =
            routes.filter(|route| route.method == self.method && self.verb == Verb::Route(route.fields.clone()));
        let set = own.find_map(|route| route.fields.first().zip(route.sets.as_ref()));
        set.filter(|(field, _)| self.method.field_for(&Input::Field((*field).clone())).is_none())
    }

    /// The kind's other routes that call this method.
    pub fn siblings(&self) -> impl Iterator<Item = &Method> {
        let routes = self.kind.definition.methods.routes.iter().map(|route| &route.method);
        routes.filter(|other| other.name == self.method.name && **other != self.method)
    }

    /// Whether a request may lack a field that its proto requires: the parent of what has none, and in a route one that
    /// config leaves empty, a number that may be zero, or the field of another route.
    pub fn may_lack(&self, path: &str) -> bool {
        let kind = fields::descriptor(&self.descriptor.input(), path).map(|field| field.kind());
        let is_number = matches!(kind, Some(prost_reflect::Kind::Int32 | prost_reflect::Kind::Int64));
        let is_at_the_top = self.kind.definition.identity.forms.iter().all(|form| form.pattern.parent().is_none());
        if is_at_the_top && self.method.request.get(path) == Some(&Input::Parent) {
            return true;
        }
        matches!(self.verb, Verb::Route(_))
            && match self.method.request.get(path) {
                Some(input) => matches!(input, Input::Value(_)) || is_number,
                None => self.siblings().any(|other| other.request.contains_key(path)),
            }
    }

    /// Whether its JSON is a merge patch. A message cannot be one, so over gRPC it replaces the resource.
    pub fn merges(&self) -> bool {
        self.rpc().is_some_and(|rpc| rpc.update == Some(UpdateStyle::MergePatch))
    }
}

pub struct Catalog {
    pub pools: Vec<DescriptorPool>,
    kinds: Vec<Arc<Kind>>,
    handlers: BTreeMap<String, Vec<Arc<Handler>>>,
    policy_handlers: BTreeMap<String, Vec<Arc<PolicyHandler>>>,
    /// Each method that polls operations, and the field of its request that names one.
    polls: BTreeMap<String, String>,
}

impl Catalog {
    pub fn new(apis: Vec<Api>) -> Result<Self, Error> {
        let standard = BTreeMap::from([(GET_OPERATION.to_owned(), "name".to_owned())]);
        let (pools, kinds, handlers, policy_handlers) = Default::default();
        let mut catalog = Self { pools, kinds, handlers, policy_handlers, polls: standard };
        for Api { pool, definitions } in apis {
            for definition in &definitions {
                if let Some(rules) = definition.policy() {
                    catalog.add_policies(&pool, rules)?;
                } else {
                    let whole = with_methods_of_elements(definition.clone(), &definitions);
                    whole.by_collection().into_iter().try_for_each(|definition| catalog.add(&pool, definition))?;
                }
            }
            catalog.pools.push(pool);
        }
        Ok(catalog)
    }

    fn add_policies(&mut self, pool: &DescriptorPool, rules: &PolicyRules) -> Result<(), Error> {
        for (kind, target) in &rules.targets {
            for method in target.policy.methods.all() {
                let lacks = || Error::Descriptors { kind: kind.clone(), symbol: method.name.clone() };
                let descriptor = find_method(pool, &method.name).ok_or_else(lacks)?;
                let handlers = self.policy_handlers.entry(method.name.clone()).or_default();
                // Each of the IAM kinds has the same targets.
                if handlers.iter().all(|known| known.kind != *kind) {
                    let (kind, policy, method) = (kind.clone(), target.policy.clone(), method.clone());
                    handlers.push(Arc::new(PolicyHandler { kind, policy, method, descriptor }));
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, pool: &DescriptorPool, definition: Definition) -> Result<(), Error> {
        let name = definition.kind.clone();
        let lacks = |symbol: &str| Error::Descriptors { kind: name.clone(), symbol: symbol.to_owned() };
        let message = pool.get_message_by_name(&definition.message).ok_or_else(|| lacks(&definition.message))?;
        let kind = Arc::new(Kind { definition, message });
        for (verb, method) in verbs(&kind.definition).into_iter().filter(|(_, method)| !Part::is_edit(method)) {
            let descriptor = find_method(pool, &method.name).ok_or_else(|| lacks(&method.name))?;
            let is_absent =
                |field: &&String| !field.is_empty() && fields::request_descriptor(&descriptor.input(), field).is_none();
            if let Some(field) = method.request.keys().find(is_absent) {
                return Err(lacks(&fields::join(descriptor.input().full_name(), field)));
            }
            let handler = Handler { kind: kind.clone(), verb, method: method.clone(), descriptor };
            self.handlers.entry(method.name.clone()).or_default().push(Arc::new(handler));
        }
        if let Some(poll) = kind.definition.protocol.operation.as_ref().map(|rules| &rules.poll) {
            if poll.name != GET_OPERATION {
                find_method(pool, &poll.name).ok_or_else(|| lacks(&poll.name))?;
            }
            let field = poll.field_for(&Input::Operation).unwrap_or("name");
            let wait = kind.definition.protocol.wait_for(&poll.name).filter(|wait| find_method(pool, wait).is_some());
            self.polls.extend(wait.into_iter().chain([&*poll.name]).map(|name| (name.to_owned(), field.to_owned())));
        }
        self.kinds.push(kind);
        Ok(())
    }

    /// Of a kind with several collections, the one that holds `resource`.
    pub fn kind(&self, name: &str, resource: &str) -> Option<&Arc<Kind>> {
        let collections = self.kinds.iter().filter(|kind| kind.definition.kind == name);
        collections.min_by_key(|kind| kind.definition.identity.parse(resource).is_err())
    }

    pub fn handlers(&self, method: &str) -> &[Arc<Handler>] {
        self.handlers.get(method).map_or(&[], Vec::as_slice)
    }

    pub fn policy_handlers(&self, method: &str) -> &[Arc<PolicyHandler>] {
        self.policy_handlers.get(method).map_or(&[], Vec::as_slice)
    }

    pub fn writes(&self, method: &str) -> bool {
        self.handlers(method).iter().any(|handler| handler.verb.writes())
            || self.policy_handlers(method).iter().any(|handler| handler.writes())
    }

    pub fn kinds(&self) -> &[Arc<Kind>] {
        &self.kinds
    }

    /// The kinds that use a method.
    pub fn kinds_of(&self, method: &str) -> impl Iterator<Item = &Arc<Kind>> {
        let polls = move |kind: &&Arc<Kind>| {
            kind.definition.polls().any(|poll| poll.name == method) || kind.definition.waits().any(|it| it == method)
        };
        self.handlers(method).iter().map(|handler| &handler.kind).chain(self.kinds.iter().filter(polls))
    }

    pub fn serves(&self, method: &str) -> bool {
        self.handlers.contains_key(method)
            || self.policy_handlers.contains_key(method)
            || self.polls.contains_key(method)
    }

    /// Whether a method holds its answer while an operation runs.
    pub fn waits(&self, method: &str) -> bool {
        self.polls.contains_key(method) && self.kinds.iter().flat_map(|it| it.definition.waits()).any(|it| it == method)
    }

    /// For a method that polls operations, the field of its request that names one.
    pub fn operation_field(&self, method: &str) -> Option<&str> {
        self.polls.get(method).map(String::as_str)
    }

    /// The full names of the methods that are served.
    pub fn methods(&self) -> impl Iterator<Item = &str> {
        self.handlers.keys().chain(self.policy_handlers.keys()).chain(self.polls.keys()).map(String::as_str)
    }

    pub fn descriptor(&self, method: &str) -> Option<MethodDescriptor> {
        let served = self.handlers(method).first().map(|handler| handler.descriptor.clone());
        let served = served.or_else(|| self.policy_handlers(method).first().map(|handler| handler.descriptor.clone()));
        served.or_else(|| self.pools.iter().find_map(|pool| find_method(pool, method)))
    }

    pub fn input(&self, method: &str) -> Option<MessageDescriptor> {
        if method == GET_OPERATION { GET_OPERATION_REQUEST.clone() } else { Some(self.descriptor(method)?.input()) }
    }
}

/// The methods that add and remove an element start operations on the resource that holds it.
fn with_methods_of_elements(mut holder: Definition, all: &[Definition]) -> Definition {
    for part in all.iter().filter(|it| matches!(&it.part, Some(Part::Element(it)) if it.document.kind == holder.kind)) {
        // A map that is merged keeps what an update leaves out, as a list of steps does.
        if let Some(Part::Element(element)) = &part.part
            && element.merged
        {
            holder.rules.0.entry(element.field.clone()).or_default().append_only = true;
        }
        for (name, rpc) in &part.protocol.methods {
            holder.protocol.methods.entry(name.clone()).or_insert_with(|| rpc.clone());
        }
        holder.protocol.operation = holder.protocol.operation.take().or_else(|| part.protocol.operation.clone());
    }
    holder
}

fn verbs(definition: &Definition) -> Vec<(Verb, &Method)> {
    let methods = &definition.methods;
    // To the service, a delete that resets the resource is an update like any other.
    let is_reset = |delete: &Method| methods.update.as_ref().is_some_and(|update| update.name == delete.name);
    let standard = [
        (
            if methods.get.items.is_some() && !methods.get.names_one() { Verb::List } else { Verb::Get },
            Some(&methods.get),
        ),
        (Verb::List, methods.list.as_ref()),
        (Verb::Create, methods.create.as_ref()),
        (Verb::Update, methods.update.as_ref()),
        (Verb::Delete, methods.delete.as_ref().filter(|delete| !is_reset(delete))),
        (Verb::Undelete, methods.soft_delete.as_ref().and_then(|soft| soft.undelete.as_ref())),
    ];
    let routes = methods.routes.iter().map(|route| (Verb::Route(route.fields.clone()), &route.method));
    let side_reads = methods.side_reads.iter();
    let side_reads =
        side_reads.map(|it| (Verb::SideRead { field: it.field.clone(), from: it.from.clone() }, &it.method));
    routes.chain(side_reads).chain(standard.into_iter().filter_map(|(verb, method)| Some((verb, method?)))).collect()
}
