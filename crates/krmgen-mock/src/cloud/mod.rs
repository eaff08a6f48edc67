//! The state of the mocked services, and the verbs that read and change it.

mod operation_type;
mod operations;
mod read;
mod reply;
mod store;
mod write;

use std::collections::HashMap;
use std::sync::Arc;

use krmgen_definition::{Input, Transport};
use krmgen_kind::ResourceName;
use operations::Operations;
use prost_reflect::DynamicMessage;
use reply::Reply;
use store::{ResourceId, Store};
use tonic::Status;

use crate::catalog::{Handler, Verb};
use crate::faults::Injected;
use crate::request::{ANY, Request, Sent};
use crate::resource::{Kind, Phase};
use crate::response::Response;
use crate::{Error, Switches, fields, project_number};

#[derive(Default)]
pub struct Cloud {
    pub store: Store,
    pub operations: Operations,
    switches: Switches,
    /// The reply to each method and request id.
    replies: HashMap<(String, String), (Reply, ResourceName)>,
    /// The id of each project whose number has been given out.
    project_ids: HashMap<String, String>,
}

impl Cloud {
    pub fn new(switches: Switches) -> Self {
        Self { switches, ..Self::default() }
    }

    pub fn finish_due_operations(&mut self) {
        self.operations.finish_due(&mut self.store);
    }

    pub fn release_operations(&mut self) {
        self.operations.release(&mut self.store);
    }

    /// Reads a request for the one it is meant for, among the kinds and verbs that share a method.
    pub fn interpret(
        &mut self,
        handlers: &[Arc<Handler>],
        sent: &Sent,
        transport: Transport,
    ) -> Result<Request, Status> {
        let mut attempts: Vec<_> = handlers.iter().map(|handler| Request::read(handler, sent, transport)).collect();
        for request in attempts.iter_mut().flatten() {
            request.name = self.stored_name(request).unwrap_or_else(|| self.by_project_id(&request.name));
            if let Some(project) = Kind::project(&request.name).filter(|_| self.switches.project_numbers) {
                request.handler.kind.respell_project(&mut request.body, &project_number(project), project);
            }
        }
        let reads = attempts.iter().flatten().filter(|request| request.handler.verb == Verb::Get);
        let sides: Vec<_> = reads.map(|request| request.name.clone()).collect();
        // A route may be aimed at another kind's resource. If that is stored, the request is for it.
        let is_direct = |it: &Request| it.handler.method.field_for(&Input::Name).is_some() && self.knows(it);
        let rank = |request: &Request| match (self.suits(request), &request.handler.verb) {
            (true, Verb::Route(_)) => {
                if self.knows(request) {
                    u8::from(!is_direct(request))
                } else {
                    2
                }
            }
            (true, _) => 0,
            (false, _) => 3,
        };
        let best = attempts.into_iter().min_by_key(|attempt| attempt.as_ref().map_or(4, rank));
        let best = best.map(|attempt| attempt.map(|request| request.with_sides(sides)));
        best.unwrap_or_else(|| Err(Status::unimplemented("the mock serves only the methods that its kinds use")))
    }

    /// Whether the resource exists, or for a List or a Create, any of its kind.
    pub fn knows(&self, request: &Request) -> bool {
        match request.handler.verb {
            Verb::List | Verb::Create => {
                self.store.entries().any(|entry| entry.id.kind.message == request.handler.kind.message)
            }
            _ => self.store.get(&id_of(request)).is_some(),
        }
    }

    fn suits(&self, request: &Request) -> bool {
        match &request.handler.verb {
            Verb::Create => self.store.get(&id_of(request)).is_none(),
            Verb::Route(fields) => {
                match request.mask().map(|mask| request.handler.kind.read_mask(&mask, request.transport)) {
                    Some(paths) => paths.is_ok_and(|paths| paths.iter().all(|path| write::is_among(path, fields))),
                    None => request.handler.sets().is_some() || request.speaks_of(fields),
                }
            }
            _ => true,
        }
    }

    /// For a request that leaves a part of the name open, the name of the resource that fits the rest.
    fn stored_name(&self, request: &Request) -> Option<ResourceName> {
        let wanted = &request.name;
        if matches!(request.handler.verb, Verb::List | Verb::Create) || wanted.values().all(|(_, value)| value != ANY) {
            return None;
        }
        let fits = |id: &&ResourceId| {
            Arc::ptr_eq(&id.kind, &request.handler.kind)
                && id.name.pattern().same_shape(wanted.pattern())
                && id.name.values().zip(wanted.values()).all(|((_, own), (_, value))| value == ANY || value == own)
        };
        self.store.entries().map(|entry| &entry.id).find(fits).map(|id| id.name.clone())
    }

    fn by_project_id(&mut self, name: &ResourceName) -> ResourceName {
        let Some(project) = Kind::project(name).filter(|_| self.switches.project_numbers) else { return name.clone() };
        let id = self.project_ids.entry(project_number(project)).or_insert_with(|| project.to_owned());
        let respelt = name.as_str().replacen(&format!("projects/{project}"), &format!("projects/{id}"), 1);
        name.pattern().parse(&respelt).unwrap_or_else(|_| name.clone())
    }

    /// A create that is given an id leaves it in `request`.
    pub fn perform(&mut self, request: &mut Request, faults: &Injected) -> Result<Response, Status> {
        request.check_required()?;
        let reply = match &request.handler.verb {
            Verb::Get => self.get(request)?,
            Verb::SideRead { field, from } => self.side_read(request, field, from)?,
            Verb::List => self.list(request, faults)?,
            _ => self.write_once(request, faults)?,
        };
        let mut response = match reply {
            Reply::Ready(response) => response,
            Reply::Operation(name) => {
                let (id, operation) = self.operations.peek(&name)?;
                operation_type::reply(&request.handler.descriptor, &id.kind, &id.name, operation)
            }
        };
        let place = request.handler.rpc().and_then(|rpc| rpc.id.as_ref());
        if let (Response::Message(reply), Some(path)) = (&mut response, place) {
            fields::set_text(reply, path, request.name.id());
        }
        Ok(response)
    }

    fn write_once(&mut self, request: &mut Request, faults: &Injected) -> Result<Reply, Status> {
        let request_id = request.text(&Input::RequestId, "request_id").filter(|_| !write::only_validates(request));
        let key = request_id.map(|id| (request.handler.method.name.clone(), id));
        if let Some((reply, name)) = key.as_ref().and_then(|key| self.replies.get(key)) {
            request.name = name.clone();
            return Ok(reply.clone());
        }
        let reply = self.write(request, faults)?;
        self.replies.extend(key.map(|key| (key, (reply.clone(), request.name.clone()))));
        Ok(reply)
    }

    /// `given` is the operation's name as the request has it.
    pub fn poll(&mut self, request: &DynamicMessage, given: &str) -> Result<Response, Status> {
        let found = self.operations.find(given).filter(|(_, id)| operation_type::is_in_scope(id, request, given));
        let (name, _) = found.ok_or_else(|| operations::not_found(given))?;
        let (id, operation) = self.operations.poll(name, &mut self.store)?;
        Ok(operation_type::polled(&id.kind, &id.name, operation))
    }

    /// An edit from outside.
    pub fn put(&mut self, kind: &Arc<Kind>, name: &str, json: serde_json::Value) -> Result<(), Error> {
        let id = ResourceId { kind: kind.clone(), name: self.by_project_id(&kind.definition.identity.parse(name)?) };
        let unfit = |cause| Error::Json { name: name.to_owned(), message: kind.definition.message.clone(), cause };
        let mut message = DynamicMessage::deserialize(kind.message.clone(), json).map_err(unfit)?;
        if !kind.has_state(&message) {
            kind.set_phase(&mut message, Phase::Ready);
        }
        self.store.save(&id, message);
        Ok(())
    }

    /// Brings a resource that exists by itself into being.
    fn materialize(&mut self, id: &ResourceId) {
        if id.kind.is_implicit() && self.store.get(id).is_none() {
            let message = self.newborn(&id.kind, DynamicMessage::new(id.kind.message.clone()));
            self.store.save(id, message);
        }
    }

    fn newborn(&self, kind: &Kind, mut message: DynamicMessage) -> DynamicMessage {
        if !self.switches.no_defaults {
            kind.fill_defaults(&mut message);
        }
        kind.set_phase(&mut message, Phase::Ready);
        message
    }
}

fn id_of(request: &Request) -> ResourceId {
    ResourceId { kind: request.handler.kind.clone(), name: request.name.clone() }
}

fn not_found(id: &ResourceId) -> Status {
    Status::not_found(format!("{} was not found", id.name))
}

/// What Get and Delete say of a resource that does not exist.
fn absent(id: &ResourceId) -> Status {
    id.kind.definition.methods.absent.first().map_or_else(
        || not_found(id),
        |absence| {
            let text = absence.message.as_deref().unwrap_or("it may not exist");
            Status::new((absence.code as i32).into(), format!("{}: {text}", id.name))
        },
    )
}
