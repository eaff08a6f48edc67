//! The resources of an API, as its protos show them before any config.

pub(crate) mod operation;
mod patterns;
pub(crate) mod plain;
pub(crate) mod requests;
pub(crate) mod setters;
mod verdict;

use std::collections::BTreeMap;

use krmgen_definition::{HttpRule, IdSource, Input, Scope};
use krmgen_kind::{NamePattern, Segment};
use prost_reflect::{DescriptorPool, FieldDescriptor, Kind, MessageDescriptor, MethodDescriptor, ServiceDescriptor};

pub use verdict::Unmanageable;

use self::plain::{Picker, Plain};
use crate::config::{IdPicker, ResourceConfig};
use crate::naming;
use crate::protos::Comments;
use crate::protos::annotations::{self, Behavior, ResourceAnnotation};

/// A message with its names and standard methods.
#[derive(Clone, Debug)]
pub struct Resource {
    pub message: MessageDescriptor,
    pub annotation: ResourceAnnotation,
    pub patterns: Vec<NamePattern>,
    pub get: Option<MethodDescriptor>,
    pub list: Option<MethodDescriptor>,
    pub create: Option<MethodDescriptor>,
    pub update: Option<MethodDescriptor>,
    pub delete: Option<MethodDescriptor>,
    pub undelete: Option<MethodDescriptor>,
    /// The collections in other scopes, each with one of the patterns after the first.
    pub(crate) elsewhere: Vec<Resource>,
    pub(crate) configured: Configured,
    /// None unless it follows the plain CRUD convention.
    pub(crate) plain: Option<Plain>,
    /// How its `patterns` and its methods, by their keys in config, were found.
    pub(crate) because: BTreeMap<&'static str, &'static str>,
}

/// What config settles, so that the protos need not.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Configured {
    /// What Create's request takes.
    pub create_request: bool,
    /// That the client picks the id, or which field holds it.
    pub id: bool,
    pub no_create: bool,
    pub no_delete: bool,
    /// What the request of any write takes.
    pub requests: bool,
    pub unique_key: bool,
    /// Anything about operations.
    pub operation: bool,
}

/// The messages of `package` that are annotated as resources, or that a Get method returns.
pub fn discover(pool: &DescriptorPool, packages: &[String]) -> Vec<Resource> {
    let wanted = |package: &str| packages.iter().any(|wanted| wanted == package);
    let files: Vec<_> = pool.files().filter(|file| wanted(file.package_name())).collect();
    let annotated = files.iter().flat_map(|file| file.messages().collect::<Vec<_>>());
    let annotated = annotated.filter(|message| annotations::resource(message).is_some());
    let services = files.iter().flat_map(|file| file.services().collect::<Vec<_>>());
    let read = services.flat_map(|service| -> Vec<_> {
        if is_google(service.package_name()) {
            let outputs = service.methods().filter(is_get).map(|get| get.output());
            outputs.filter(|message| wanted(message.package_name())).collect()
        } else {
            let messages = plain::readers(&service).into_iter().map(|reader| reader.message);
            messages.filter(|message| !is_google(message.package_name())).collect()
        }
    });
    let messages = annotated.chain(read);
    let unique: BTreeMap<_, _> = messages.map(|message| (message.full_name().to_owned(), message)).collect();
    unique.values().map(Resource::of).collect()
}

/// Google's APIs follow the AIPs or were converted from REST, and only those of their packages that are named are compiled.
pub(crate) fn is_google(package: &str) -> bool {
    package.starts_with("google.")
}

fn is_get(method: &MethodDescriptor) -> bool {
    method.name().starts_with("Get") && is_unary(method)
}

/// Whether `method` returns a standard operation.
pub(crate) fn returns_operation(method: &MethodDescriptor) -> bool {
    method.output().full_name() == operation::STANDARD
}

pub(crate) fn is_unary(method: &MethodDescriptor) -> bool {
    !method.is_client_streaming() && !method.is_server_streaming()
}

/// The services that may manage `message`. Of Google's packages only the message's own is sure to be compiled.
pub(crate) fn services_near(message: &MessageDescriptor) -> Vec<ServiceDescriptor> {
    let near = |package: &str| package == message.package_name() || !is_google(package);
    let mut services: Vec<_> =
        message.parent_pool().services().filter(|service| near(service.package_name())).collect();
    services.sort_by_key(|service| (service.package_name() != message.package_name(), service.full_name().to_owned()));
    services
}

impl Resource {
    pub fn of(message: &MessageDescriptor) -> Self {
        Self::with(message, &ResourceConfig::default())
    }

    /// The same for a kind, whose settings may name its convention and its methods.
    pub(crate) fn with(message: &MessageDescriptor, settings: &ResourceConfig) -> Self {
        let standard = || Self::best(Self::collections(message));
        Self::plain(message, settings).or_else(standard).unwrap_or_else(|| Self::around(message, None))
    }

    /// What its kind and its folder are named after.
    pub fn noun(&self) -> &str {
        self.plain.as_ref().map_or(self.message.name(), |plain| &plain.noun)
    }

    /// The same with only these collections. None unless each pattern is that of one.
    pub(crate) fn within(message: &MessageDescriptor, patterns: &[NamePattern]) -> Option<Self> {
        let mut chosen = Self::collections(message);
        chosen.retain(|it| it.scoped().is_some() && patterns.iter().any(|wanted| wanted.same_shape(&it.patterns[0])));
        Self::best(chosen).filter(|resource| resource.patterns.len() == patterns.len())
    }

    /// One for each method that reads `message`.
    fn collections(message: &MessageDescriptor) -> Vec<Self> {
        let services = services_near(message);
        let methods = services.iter().flat_map(|service| service.methods().collect::<Vec<_>>());
        let mut reads: Vec<_> = methods.filter(|method| is_get(method) && method.output() == *message).collect();
        if reads.is_empty() && !is_google(message.package_name()) {
            let readers = services.iter().flat_map(plain::readers).filter(|reader| reader.message == *message);
            reads.extend(readers.map(|reader| reader.method));
        }
        reads.into_iter().map(|get| Self::around(message, Some(get))).collect()
    }

    /// The likeliest collection, joined with those that differ from it only in their scope.
    fn best(mut collections: Vec<Self>) -> Option<Self> {
        let rank = |resource: &Self| {
            let standard = resource.get.as_ref().is_some_and(|get| get.name()[3..] == *resource.message.name());
            // Some APIs have one service for projects and another for organizations.
            let in_project = resource.patterns.iter().any(|pattern| pattern.to_string().starts_with("projects/"));
            // Only the methods of the first collection have counterparts in the others.
            let service =
                resource.get.as_ref().filter(|_| resource.scoped().is_some()).map(MethodDescriptor::parent_service);
            let breadth = std::cmp::Reverse(service.map_or(0, |service| service.methods().len()));
            (resource.create.is_none(), resource.update.is_none(), !standard, !in_project, breadth)
        };
        collections.sort_by_cached_key(rank);
        let mut collections = collections.into_iter();
        let mut best = collections.next()?;
        let place = |resource: &Self| resource.scoped().map(|(before, _, after)| [before, after].concat());
        let own = place(&best);
        best.elsewhere = collections.filter(|it| own.is_some() && place(it) == own && it.create.is_some()).collect();
        if !best.elsewhere.is_empty() {
            best.because.insert("patterns", "each is read by a service of its own, and they differ only in scope");
        }
        best.patterns.extend(best.elsewhere.iter().flat_map(|other| other.patterns.clone()));
        Some(best)
    }

    /// The one form of its name, split at its scope, if it has a service of its own.
    fn scoped(&self) -> Option<(&[Segment], Scope, &[Segment])> {
        let [only] = &self.patterns[..] else { return None };
        Scope::split(only).filter(|_| self.has_own_service())
    }

    /// Whether its service is for it alone, so that the methods are called `Get` and `Insert` with no noun.
    pub(crate) fn has_own_service(&self) -> bool {
        self.plain.is_none() && self.get.as_ref().is_some_and(|get| get.name() == "Get")
    }

    /// The resource that `get` reads, with the methods that are named like it.
    pub(crate) fn around(message: &MessageDescriptor, get: Option<MethodDescriptor>) -> Self {
        let annotation = annotations::resource(message).unwrap_or_default();
        // A method that lists the resource says nothing of its name, or of those of its other methods.
        let named_after = get.as_ref().filter(|get| get.output() == *message || items_field(get, message).is_none());
        let noun = named_after.and_then(|get| get.name().strip_prefix("Get")).unwrap_or(message.name());
        let siblings: Vec<_> = get.iter().flat_map(|get| get.parent_service().methods().collect::<Vec<_>>()).collect();
        let find = |names: &[String], fits: &dyn Fn(&MethodDescriptor) -> bool| {
            let named = |name: &String| siblings.iter().find(|m| m.name() == name && is_unary(m) && fits(m));
            names.iter().find_map(named).cloned()
        };
        let verb = |verbs: &[&str]| verbs.iter().map(|verb| format!("{verb}{noun}")).collect::<Vec<_>>();
        let carries = |method: &MethodDescriptor| requests::body_field(&method.input(), message).is_some();
        // A PUT would erase what is newer than the protos, or what reads leave out.
        let is_put = |method: &MethodDescriptor| HttpRule::of(method).first().is_some_and(|rule| rule.verb == "PUT");
        let lists = |method: &MethodDescriptor| items_field(method, message).is_some();
        let is_near =
            |other: &&&str| !is_google(message.package_name()) || ["Create", "Insert", "Delete"].contains(other);
        let [creates, deletes] =
            [plain::CREATE, plain::DELETE].map(|verbs| verbs.iter().filter(is_near).copied().collect::<Vec<_>>());
        let mut list_names = vec![format!("List{}", naming::plural(noun)), format!("List{noun}")];
        let other_lists = siblings.iter().filter(|method| method.name().starts_with("List") && lists(method));
        list_names.extend(other_lists.map(|method| method.name().to_owned()).filter(|name| !name.contains("Revision")));
        let (patterns, pattern_source) = patterns::infer(&annotation, named_after);
        Self {
            because: BTreeMap::from([
                ("patterns", pattern_source),
                ("get", "of the methods named Get… that return the message, it has the likeliest writes beside it"),
                ("list", "looked beside Get for a List… that returns a list of the message"),
                ("create", "looked beside Get for a Create… or Insert… with the same noun"),
                ("update", "looked beside Get for an Update… or Patch… that takes the message, and a PUT last"),
                ("delete", "looked beside Get for a Delete… with the same noun"),
            ]),
            patterns,
            list: find(&list_names, &lists),
            create: find(&verb(&creates), &|_| true),
            update: find(&verb(&["Update"]), &|method| carries(method) && !is_put(method))
                .or_else(|| find(&verb(&["Patch", "Update"]), &carries)),
            delete: find(&verb(&deletes), &|_| true),
            undelete: find(&verb(&["Undelete"]), &|_| true),
            message: message.clone(),
            annotation,
            get,
            elsewhere: Vec::new(),
            configured: Configured::default(),
            plain: None,
        }
    }

    pub(crate) fn is_singleton(&self) -> bool {
        self.patterns.first().is_some_and(|pattern| pattern.id_variable().is_none())
    }

    /// Each method that it has, after its verb.
    pub fn methods(&self) -> impl Iterator<Item = (&'static str, &MethodDescriptor)> {
        let verbs = ["Get", "List", "Create", "Update", "Delete", "Undelete"];
        let methods = [&self.get, &self.list, &self.create, &self.update, &self.delete, &self.undelete];
        verbs.into_iter().zip(methods).filter_map(|(verb, method)| Some((verb, method.as_ref()?)))
    }

    pub fn is_long_running(&self) -> bool {
        let writes = [&self.create, &self.update, &self.delete, &self.undelete];
        writes.into_iter().flatten().any(|write| operation::handle(write, &self.message, None).is_some())
    }

    pub fn name_field(&self) -> Option<FieldDescriptor> {
        let usual = if self.is_named_by_path() { "path" } else { "name" };
        let field = self.message.get_field_by_name(self.annotation.name_field.as_deref().unwrap_or(usual));
        field.filter(|field| is_string(field) && self.plain.is_none())
    }

    /// Whether it follows the AEPs, where `path` is what the AIPs call `name`.
    pub(crate) fn is_named_by_path(&self) -> bool {
        let has = |message: &MessageDescriptor, name| message.get_field_by_name(name).is_some_and(|it| is_string(&it));
        let asks_by_path = |get: &MethodDescriptor| has(&get.input(), "path") && !has(&get.input(), "name");
        !is_google(self.message.package_name()) && has(&self.message, "path") && self.get.iter().any(asks_by_path)
    }

    /// Who picks the id. In doubt it is the server: a missing id is refused in plain sight, while an id that is
    /// ignored would have every pass create the resource again.
    pub fn id_source(&self, comments: &Comments) -> IdSource {
        self.id_source_because(comments).0
    }

    /// The same, with the evidence.
    pub(crate) fn id_source_because(&self, comments: &Comments) -> (IdSource, &'static str) {
        if self.is_singleton() {
            return (IdSource::Singleton, "the name ends in a word, and not in a variable");
        }
        let Some(create) = &self.create else { return (IdSource::Client, "there is no Create that could pick one") };
        if let Some(plain) = &self.plain {
            return match plain.picker(self, comments) {
                Some(Picker { who: IdPicker::Client, because }) => (IdSource::Client, because),
                other => (IdSource::Server, other.map_or("the protos leave it open", |picker| picker.because)),
            };
        }
        if requests::create_takes_id(self, create) {
            return (IdSource::Client, "Create's request takes an id or a name");
        }
        if self.id_in_body(comments).is_some() {
            return (IdSource::Client, "the resource has a required field that is named like its id");
        }
        match self
            .name_field()
            .filter(|name| self.configured.create_request || requests::create_carries(self, create, name))
        {
            Some(name) if self.has_own_service() && is_held_to_a_syntax(&comments.of_field(&name)) => {
                (IdSource::Client, "Create carries the name field, whose comment says how to spell it")
            }
            Some(name) if name_is_the_clients(&name, &comments.of_field(&name).to_lowercase()) => {
                (IdSource::Client, "Create carries the name field, which is required or said to be the client's")
            }
            Some(_) => (IdSource::Server, "Create takes no id, and nothing says that the client gives the name field"),
            None => (IdSource::Server, "Create takes neither an id nor a name field"),
        }
    }

    /// Where Get takes the name in pieces, the fields of the message that hold the same pieces.
    pub(crate) fn name_pieces(&self) -> requests::Inputs {
        if let Some(plain) = &self.plain {
            let parts = plain.key.iter().flat_map(plain::Key::parts);
            return parts.flat_map(|part| part.paths.iter().map(|path| (path.clone(), part.input.clone()))).collect();
        }
        let inputs = self.get.iter().flat_map(|get| requests::infer(self, get, requests::Purpose::Get));
        // There the request calls the id after the resource, and an address has an `address` that is not its id.
        let has_id_in_name = self.has_own_service() && self.name_field().is_some();
        let pieces =
            inputs.filter(|(_, input)| matches!(input, Input::Variable(_)) || *input == Input::Id && !has_id_in_name);
        pieces.filter(|(name, _)| self.message.get_field_by_name(name).is_some_and(|field| is_string(&field))).collect()
    }

    /// A field that is named as the id is.
    pub(crate) fn id_field(&self) -> Option<FieldDescriptor> {
        let variable = self.patterns.first().filter(|_| self.plain.is_none())?.id_variable()?;
        let names = [variable.to_owned(), format!("{variable}_id"), format!("{variable}_name"), "id".to_owned()];
        names.iter().find_map(|name| self.message.get_field_by_name(name)).filter(is_string)
    }

    /// A field other than the name in which the client gives the id.
    pub(crate) fn id_in_body(&self, comments: &Comments) -> Option<FieldDescriptor> {
        let field = self.id_field()?;
        let is_required =
            annotations::has_behavior(&field, Behavior::Required) || comments.of_field(&field).starts_with("Required");
        let is_output = |name: FieldDescriptor| annotations::has_behavior(&name, Behavior::OutputOnly);
        let takes_id = self.create.as_ref().is_some_and(|create| requests::create_takes_id(self, create));
        (is_required && !takes_id && self.name_field().is_none_or(is_output)).then_some(field)
    }
}

/// `comment` is that of the name field, in lower case.
pub(crate) fn says_the_server_names_it(comment: &str) -> bool {
    const BY_SERVER: &[&str] = &[
        "output only",
        "generated",
        "assigned by",
        "server-assigned",
        "server assigned",
        "system assigned",
        "ignored",
        "assigned when",
        "must be empty",
        "leave it empty",
        "do not ",
        "not specified",
        "populated",
        "except",
    ];
    BY_SERVER.iter().any(|phrase| comment.contains(phrase))
}

/// A rule for how to spell a name concerns only whoever makes it up.
fn is_held_to_a_syntax(comment: &str) -> bool {
    let comment = comment.to_lowercase().replace(' ', "");
    comment.contains("rfc1035") && !comment.trim_start_matches('[').starts_with("outputonly")
}

fn name_is_the_clients(name: &FieldDescriptor, comment: &str) -> bool {
    const BY_CLIENT: &[&str] = &[
        "client-assigned",
        "client assigned",
        "user-assigned",
        "user-provided",
        "user-specified",
        "user provided",
        "provided by the client",
        "chosen by the",
        "specified by the",
        "caller-specified",
        "must start with",
        "must be one of",
    ];
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| comment.contains(phrase));
    let has = |behavior| annotations::has_behavior(name, behavior);
    let given = has(Behavior::Required) || comment.starts_with("required");
    // A name that the client gives often "becomes output only" later in the same comment.
    let says_so_first = BY_CLIENT.iter().any(|phrase| comment.starts_with(phrase));
    !has(Behavior::OutputOnly) && (says_so_first || !says_the_server_names_it(comment) && (given || says(BY_CLIENT)))
}

pub(crate) fn is_string(field: &FieldDescriptor) -> bool {
    field.kind() == Kind::String && !field.is_list()
}

/// The field of a List's reply that holds the resources.
pub(crate) fn items_field(list: &MethodDescriptor, message: &MessageDescriptor) -> Option<FieldDescriptor> {
    list.output().fields().find(|field| field.is_list() && field.kind().as_message() == Some(message))
}

pub(crate) fn is_string_map(field: &FieldDescriptor) -> bool {
    field.is_map()
        && field.kind().as_message().is_some_and(|entry| entry.fields().all(|part| part.kind() == Kind::String))
}
