//! Whether a resource can be managed: its create, its read, its delete and their operations are each understood.

use krmgen_definition::{HttpRule, IdSource, Input};
use prost_reflect::MethodDescriptor;

use super::plain::{self, Plain};
use super::requests::{self, Purpose};
use super::{Resource, operation};
use crate::config::IdPicker;
use crate::protos::Comments;

/// Why a resource cannot be managed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unmanageable {
    #[error("no Get method returns it")]
    NoGet,
    #[error("it has neither a Create nor an Update method")]
    ReadOnly,
    #[error("the form of its name is not known")]
    NoPattern,
    #[error("its Create takes neither the resource nor an id")]
    OpaqueCreate,
    #[error("its Create takes no id, and none of its fields is known to hold one")]
    NoId,
    #[error("its Create takes no id, and the reply does not give one")]
    SilentCreate,
    #[error("it can be deleted, but no method is known to create it")]
    UnknownCreate,
    #[error("no method creates it, and nothing says that it exists by itself")]
    NoCreate,
    #[error("the method that deletes it is not known")]
    UnknownDelete,
    #[error("its writes return an operation, and the protos do not show how to follow that")]
    UnknownOperation,
    #[error("its methods work on batches, and a controller needs to read and write one resource at a time")]
    Batch,
    #[error("it has no Get, and its List goes in pages that no token follows")]
    UnknownPaging,
    #[error("no field of its requests is known to hold its id")]
    NoKey,
    #[error("one of its writes has no field for its id, or for that of its parent")]
    LostKey,
    #[error("the protos do not show who picks its id")]
    OpenPicker,
    #[error("the service picks its id, and the protos do not show where that comes back")]
    OpenReply,
}

impl Unmanageable {
    /// Whether a controller would still do no harm: it would manage only what exists, or keep what it cannot delete.
    pub(crate) fn is_harmless(self) -> bool {
        matches!(self, Self::NoCreate | Self::UnknownDelete)
    }

    /// The lines of `resource.yaml` that ask what only the API's author knows.
    pub fn question(self) -> Option<&'static str> {
        match self {
            Self::OpenPicker => Some(
                "# OPEN QUESTION: who picks the id? Uncomment one of these lines.\n\
                 # identity: {id: client}\n# identity: {id: server}\n",
            ),
            Self::OpenReply => Some(
                "# OPEN QUESTION: where does the id of a new resource come back? Uncomment one of these lines, and fill it in.\n\
                 # identity: {idInReply: FIELD_OF_CREATES_REPLY}\n# identity: {uniqueKey: [FIELD_TO_FIND_IT_BY_IN_A_LIST]}\n",
            ),
            _ => None,
        }
    }

    pub fn remedy(self) -> &'static str {
        match self {
            Self::NoGet => "name the method that reads it in `methods.get`, in a resource.yaml written by hand",
            Self::ReadOnly => "name the method that writes it in `methods.create`, in a resource.yaml written by hand",
            Self::OpaqueCreate => {
                "say what its request takes in `methods.create.request`, in a resource.yaml written by hand"
            }
            Self::NoId => {
                "name that field in `identity.fields`, as in `{number: id}`, and add `identity.id: client` if the \
                 client fills it, in a resource.yaml written by hand"
            }
            Self::SilentCreate => {
                "if the client gives it in a field, set `identity: {id: client, fields: {name: id}}` with that field, \
                 in a resource.yaml written by hand"
            }
            Self::UnknownCreate | Self::NoCreate => {
                "name the method that creates it in `methods.create`, or set `methods.create: false` if it exists by \
                 itself, in a resource.yaml written by hand"
            }
            Self::UnknownDelete => {
                "name it in `methods.delete`, or set `methods.delete: false` to keep the resource, in a resource.yaml \
                 written by hand"
            }
            Self::UnknownOperation => {
                "name the method that reads it in `methods.poll` and set what else is asked for in `methods.operation`, \
                 or set `methods.operation: false` if the write has ended by then, in a resource.yaml written by hand"
            }
            Self::Batch => "add methods for one resource to the API",
            Self::UnknownPaging => "add a Get to the API",
            Self::NoKey | Self::LostKey => {
                "set `identity.patterns`, and say what each request takes in `methods`, in a resource.yaml written by hand"
            }
            Self::OpenPicker => "set `identity.id` to `client` or `server`",
            Self::OpenReply => {
                "name the field of Create's reply in `identity.idInReply`, or in `identity.uniqueKey` those by which a \
                 List finds it"
            }
            Self::NoPattern => "give it a `google.api.resource` annotation, or set `identity.patterns`",
        }
    }
}

impl Resource {
    pub fn check(&self, comments: &Comments) -> Result<(), Unmanageable> {
        match self {
            Self { get: None, .. } => Err(Unmanageable::NoGet),
            Self { create: None, update: None, .. } if !self.configured.no_create => Err(Unmanageable::ReadOnly),
            Self { plain: Some(Plain { key: Err(why), .. }), .. } => Err(*why),
            Self { patterns, .. } if patterns.is_empty() => Err(Unmanageable::NoPattern),
            Self { create: None, delete: Some(_), .. } if !self.exists_by_itself() => Err(Unmanageable::UnknownCreate),
            _ if !self.configured.operation && !self.operations_are_understood() => Err(Unmanageable::UnknownOperation),
            Self { plain: Some(plain), create: Some(create), .. } => self.check_plain(plain, create, comments),
            Self { create: Some(create), .. }
                if !self.configured.create_request && !requests::create_is_understood(self, create) =>
            {
                Err(Unmanageable::OpaqueCreate)
            }
            Self { create: Some(create), .. } if !self.configured.id && !self.can_be_named_after(create) => {
                Err(Unmanageable::NoId)
            }
            Self { create: Some(create), .. } if !self.configured.id && self.keeps_its_id_quiet(create) => {
                Err(Unmanageable::SilentCreate)
            }
            Self { create: None, .. } if !self.exists_by_itself() => Err(Unmanageable::NoCreate),
            Self { delete: None, .. } if !self.configured.no_delete && self.has_other_delete() => {
                Err(Unmanageable::UnknownDelete)
            }
            Self { .. } => Ok(()),
        }
    }

    fn check_plain(&self, plain: &Plain, create: &MethodDescriptor, comments: &Comments) -> Result<(), Unmanageable> {
        let key = plain.key.as_ref().map_err(|why| *why)?;
        let writes = [(&self.update, Purpose::Update), (&self.delete, Purpose::Delete)];
        let finds_it = |(write, purpose): (&Option<MethodDescriptor>, Purpose)| {
            write.iter().all(|write| plain.locates(self, write, purpose, &key.id))
        };
        let has_parents = key.parents.iter().all(|parent| plain.locates(self, create, Purpose::Create, parent));
        if !(self.configured.requests || has_parents && writes.into_iter().all(finds_it)) {
            return Err(Unmanageable::LostKey);
        }
        let is_returned = || {
            let target = plain::target(self, create);
            let is_whole = requests::body_field(&create.output(), &self.message).is_some();
            plain.id_in_reply.is_some()
                || self.configured.operation
                || target.as_ref().is_some_and(|target| target != "response")
                || !key.id.paths.is_empty()
                    && (is_whole || target.is_some() || self.configured.unique_key && self.list.is_some())
        };
        match plain.picker(self, comments).ok_or(Unmanageable::OpenPicker)?.who {
            IdPicker::Server if !is_returned() => Err(Unmanageable::OpenReply),
            IdPicker::Client if !self.configured.requests && !plain.locates(self, create, Purpose::Create, &key.id) => {
                Err(Unmanageable::LostKey)
            }
            _ if self.delete.is_none() && !self.configured.no_delete && self.has_other_delete() => {
                Err(Unmanageable::UnknownDelete)
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn exists_by_itself(&self) -> bool {
        self.create.is_none() && (self.is_singleton() || self.configured.no_create)
    }

    /// Whether the name of what `create` makes is known, before the call or from its reply.
    fn can_be_named_after(&self, create: &MethodDescriptor) -> bool {
        self.is_singleton()
            || requests::create_takes_id(self, create)
            || self.name_field().is_some()
            || self.id_field().is_some()
            || self.name_pieces().values().any(|input| *input == Input::Id)
    }

    /// Whether the service seems to pick the id, and `create` returns something that cannot hold it.
    fn keeps_its_id_quiet(&self, create: &MethodDescriptor) -> bool {
        let poll =
            operation::handle(create, &self.message, None).and_then(|handle| operation::poll_method(create, &handle));
        !self.configured.operation
            && poll.is_none_or(|poll| operation::infer(self, &poll).target.is_none())
            && requests::body_field(&create.output(), &self.message).is_none()
            && self.id_source(&Comments::default()) == IdSource::Server
    }

    /// Whether the operations of its writes can be followed with no config.
    fn operations_are_understood(&self) -> bool {
        let writes = [&self.create, &self.update, &self.delete, &self.undelete].into_iter().flatten();
        let mut started = writes.filter_map(|write| Some((write, operation::handle(write, &self.message, None)?)));
        started.all(|(write, handle)| {
            let poll = operation::poll_method(write, &handle);
            poll.is_some_and(|poll| {
                operation::gap(&operation::infer(self, &poll), &operation::polled_by(&poll)).is_none()
            })
        })
    }

    /// Whether a method that was not taken for its Delete seems to delete it.
    fn has_other_delete(&self) -> bool {
        let Some(get) = &self.get else { return false };
        let names = ["Remove", "Destroy", "Drop", "Deregister", "Unregister"]
            .map(|verb| format!("{verb}{}", self.message.name()));
        let shape = |rule: &HttpRule| rule.path.parts.iter().flat_map(|part| part.globs().to_vec()).collect::<Vec<_>>();
        let read_at: Vec<_> = HttpRule::of(get).iter().map(shape).collect();
        let deletes_there = |rule: &HttpRule| {
            rule.verb == "DELETE" && rule.path.custom_verb.is_none() && read_at.contains(&shape(rule))
        };
        let is_delete = |method: MethodDescriptor| {
            names.iter().any(|name| name == method.name()) || HttpRule::of(&method).iter().any(deletes_there)
        };
        get.parent_service().methods().any(is_delete)
    }
}
