//! The methods of a resource, by their names.

use heck::ToSnakeCase;
use prost_reflect::{MessageDescriptor, MethodDescriptor, ServiceDescriptor};

use super::{layout, singular_message};
use crate::config::{MethodConfig, MethodsConfig, Switch};
use crate::naming;
use crate::resource::{is_unary, items_field, services_near};

const READ: &[&str] = &["Get", "Describe", "Read", "Fetch", "Show"];
pub const CREATE: &[&str] = &["Create", "Insert", "Register", "Add"];
const UPDATE: &[&str] = &["Update", "Patch", "Modify", "Edit"];
/// These write whether or not the resource exists.
const UPSERT: &[&str] = &["CreateOrUpdate", "AddOrUpdate", "Upsert", "Put", "Set"];
pub const DELETE: &[&str] = &["Delete", "Remove", "Destroy", "Drop", "Deregister", "Unregister"];

pub struct Verbs {
    pub noun: String,
    pub get: MethodDescriptor,
    /// Whether `get` is a List, for want of anything better.
    pub get_lists: bool,
    pub list: Option<MethodDescriptor>,
    pub create: Option<MethodDescriptor>,
    pub update: Option<MethodDescriptor>,
    pub delete: Option<MethodDescriptor>,
}

/// A method that reads a resource.
pub struct Reader {
    pub method: MethodDescriptor,
    pub message: MessageDescriptor,
    /// What follows the verb in the names of the resource's methods. It is empty in a service of its own.
    suffix: String,
    lists: bool,
}

/// Each Get or its like, and each List of things that can be created and have no Get.
pub fn readers(service: &ServiceDescriptor) -> Vec<Reader> {
    let read = |method: MethodDescriptor| {
        let suffix = after(method.name(), READ)?.to_owned();
        let batch = batch_of(&method);
        let message = batch.clone().unwrap_or_else(|| unwrapped(&method, &suffix));
        Some(Reader { method, message, suffix, lists: batch.is_some() })
    };
    let listed = |method: MethodDescriptor| {
        let suffix = naming::singular(after(method.name(), &["List"])?);
        let is_alone = sibling(service, READ, &suffix).is_none() && sibling(service, CREATE, &suffix).is_some();
        let message = only_items(&method.output()).filter(|_| is_alone)?;
        Some(Reader { method, message, suffix, lists: true })
    };
    service.methods().filter(is_unary).filter_map(|method| read(method.clone()).or_else(|| listed(method))).collect()
}

pub fn find(message: &MessageDescriptor, config: &MethodsConfig) -> Option<Verbs> {
    let services = services_near(message);
    let named = |config: Option<MethodConfig>| {
        let name = format!(".{}", config?.name?);
        let mut methods = services.iter().flat_map(|service| service.methods().collect::<Vec<_>>());
        methods.find(|method| format!(".{}", method.full_name()).ends_with(&name))
    };
    let mut all: Vec<_> = match named(config.get.clone()) {
        Some(method) => {
            let lists = method.output() != *message && items_field(&method, message).is_some();
            let suffix = after(method.name(), READ).filter(|_| !lists).unwrap_or(message.name()).to_owned();
            vec![Reader { method, message: message.clone(), suffix, lists }]
        }
        None => services.iter().filter(|service| mentions(service, message)).flat_map(readers).collect(),
    };
    all.retain(|reader| reader.message == *message);
    let found = all.into_iter().map(|reader| around(reader, &services));
    let mut verbs = found.min_by_key(|verbs| (verbs.create.is_none(), verbs.get_lists, verbs.update.is_none()))?;
    for (config, slot) in [
        (&config.list, &mut verbs.list),
        (&config.create, &mut verbs.create),
        (&config.update, &mut verbs.update),
        (&config.delete, &mut verbs.delete),
    ] {
        match config.as_ref().map(Switch::on) {
            Some(None) => *slot = None,
            Some(config) => *slot = named(config).or(slot.take()),
            None => {}
        }
    }
    Some(verbs)
}

/// Spares most services of a large API a closer look.
fn mentions(service: &ServiceDescriptor, message: &MessageDescriptor) -> bool {
    service.methods().any(|method| {
        method.output() == *message || method.output().fields().any(|field| field.kind().as_message() == Some(message))
    })
}

fn around(Reader { method: get, message, suffix, lists }: Reader, services: &[ServiceDescriptor]) -> Verbs {
    let service = get.parent_service();
    let near = |verbs| sibling(service, verbs, &suffix);
    let plurals = [naming::plural(&suffix), suffix.clone(), naming::plural(message.name())];
    let plurals = plurals.iter().filter(|plural| !suffix.is_empty() || plural.len() != 1).map(String::as_str);
    let mut candidates = plurals.filter_map(|plural| sibling(service, &["List", "Get"], plural));
    let list = candidates.find(|list| items_field(list, &message).is_some() && layout::has_known_paging(list));
    // Some APIs keep what is dangerous in a service of its own.
    let apart = || {
        let others = services.iter().filter(|other| !suffix.is_empty() && is_of_one_api(service, other));
        let mut others =
            others.filter(|other| [READ, CREATE].iter().all(|verbs| sibling(other, verbs, &suffix).is_none()));
        others.find_map(|other| sibling(other, DELETE, &suffix))
    };
    let delete = near(DELETE).or_else(apart);
    let upsert = near(UPSERT);
    Verbs {
        noun: if suffix.is_empty() { noun_of(&message) } else { suffix.clone() },
        get_lists: lists,
        list,
        create: near(CREATE).or_else(|| upsert.clone().filter(|_| delete.is_some())),
        update: near(UPDATE).or(upsert),
        delete,
        get: get.clone(),
    }
}

/// Whether the packages differ in at most the last word before their version.
fn is_of_one_api(one: &ServiceDescriptor, other: &ServiceDescriptor) -> bool {
    let [one, other] = [one, other].map(|service| service.package_name().split('.').collect::<Vec<_>>());
    let last = one.iter().rposition(|word| !naming::is_version(word)).filter(|last| *last > 0);
    one.len() == other.len() && (0..one.len()).all(|index| one[index] == other[index] || Some(index) == last)
}

/// The name of a message, less the words that make it a reply.
fn noun_of(message: &MessageDescriptor) -> String {
    let bare = without_reply_word(message.name()).map(|name| after(name, READ).unwrap_or(name));
    bare.filter(|bare| !bare.is_empty()).unwrap_or(message.name()).to_owned()
}

fn without_reply_word(name: &str) -> Option<&str> {
    ["Response", "Reply", "Resp"].iter().find_map(|word| name.strip_suffix(word))
}

/// What follows one of `verbs` in a method's name.
fn after<'a>(name: &'a str, verbs: &[&str]) -> Option<&'a str> {
    verbs.iter().filter_map(|verb| name.strip_prefix(verb)).find(|rest| !rest.starts_with(char::is_lowercase))
}

fn sibling(service: &ServiceDescriptor, verbs: &[&str], suffix: &str) -> Option<MethodDescriptor> {
    let is_called = |method: &MethodDescriptor, verb| method.name().strip_prefix(verb) == Some(suffix);
    verbs.iter().find_map(|verb| service.methods().find(|method| is_called(method, *verb) && is_unary(method)))
}

/// The resource in a reply. Where the reply has more beside it that Update takes back, such as a token, that belongs to
/// the resource too, and so the reply is the resource.
fn unwrapped(get: &MethodDescriptor, suffix: &str) -> MessageDescriptor {
    let reply = get.output();
    let held: Vec<_> = reply.fields().filter_map(|field| Some((singular_message(&field)?, field))).collect();
    let noun = if suffix.is_empty() { noun_of(&reply) } else { suffix.to_owned() }.to_snake_case();
    let is_named = |name: &str| format!("_{noun}").ends_with(&format!("_{}", name.to_snake_case()));
    let chosen = held.into_iter().find(|(inner, field)| {
        reply.fields().len() == 1 || is_named(field.name()) || inner.name().to_snake_case() == noun
    });
    let Some((inner, field)) = chosen.filter(|_| without_reply_word(reply.name()).is_some()) else { return reply };
    let update = sibling(get.parent_service(), UPDATE, suffix).map(|update| update.input());
    let is_taken_back = |name: &str| update.as_ref().is_some_and(|update| update.get_field_by_name(name).is_some());
    if reply.fields().any(|other| other != field && is_taken_back(other.name())) { reply } else { inner }
}

/// What a Get returns many of, if it is asked for many.
pub fn batch_of(get: &MethodDescriptor) -> Option<MessageDescriptor> {
    let takes_many = get.input().fields().next().is_some_and(|first| first.is_list());
    only_items(&get.output()).filter(|_| takes_many && get.output().fields().len() == 1)
}

fn only_items(reply: &MessageDescriptor) -> Option<MessageDescriptor> {
    let mut lists = reply
        .fields()
        .filter(prost_reflect::FieldDescriptor::is_list)
        .filter_map(|field| field.kind().as_message().cloned());
    lists.next().filter(|_| lists.next().is_none())
}
