//! Create, Update, Delete and Undelete: each checks its request, and then all are carried out alike.

use krmgen_definition::Input;
use prost_reflect::DynamicMessage;
use tonic::Status;

use super::reply::{Reply, is_long_running, issues_within};
use super::store::{Change, Entry, ResourceId};
use super::{Cloud, absent, id_of, not_found};
use crate::catalog::Verb;
use crate::faults::Injected;
use crate::request::{ANY, Request, invalid};
use crate::resource::{Patch, Phase, Tampering};
use crate::{fields, stable};

/// A write that has passed its checks, and the resource as it would leave it.
type Accepted = (Change, DynamicMessage);

impl Cloud {
    pub(super) fn write(&mut self, request: &mut Request, faults: &Injected) -> Result<Reply, Status> {
        let verb = request.handler.verb.clone();
        if verb == Verb::Create && request.name.id() == ANY {
            self.assign_id(request)?;
        }
        let id = id_of(request);
        if let Some(operation) = self.operations.running_on(&id).filter(|_| verb != Verb::Create) {
            return Err(Status::aborted(format!("{} is busy until {operation} finishes", id.name)));
        }
        if matches!(verb, Verb::Update | Verb::Route(_)) || !self.store.has_existed(&id) {
            self.materialize(&id);
        }
        let allow_missing = request.flag("allow_missing") == Some(true);
        // Enabling, setting, disabling and clearing can each be done twice.
        let is_idempotent = id.kind.definition.methods.vacancy.is_some();
        let (change, result) = match (verb, self.store.get(&id)) {
            (Verb::Create, Some(_)) if is_idempotent => self.create(request, faults)?,
            (Verb::Create, Some(_)) => return Err(Status::already_exists(format!("{} already exists", id.name))),
            (Verb::Create, None) => self.create(request, faults)?,
            (Verb::Update, None) if allow_missing => self.create(request, faults)?,
            (Verb::Delete, Some(entry)) if !entry.is_tombstone() => self.delete(request, entry)?,
            (Verb::Delete, _) if allow_missing || is_idempotent => return Ok(self.reply(request, None)),
            (Verb::Delete, _) => return Err(absent(&id)),
            (_, None) => return Err(not_found(&id)),
            (Verb::Undelete, Some(entry)) => undelete(request, entry)?,
            (_, Some(entry)) => update(request, entry, faults)?,
        };
        if only_validates(request) {
            return Ok(self.reply(request, Some(&result)));
        }
        Ok(self.carry_out(request, (change, result), faults))
    }

    /// A new resource shows at once. Any other change shows when its operation finishes.
    fn carry_out(&mut self, request: &Request, (change, result): Accepted, faults: &Injected) -> Reply {
        let id = id_of(request);
        if matches!(change, Change::Create) {
            self.store.save(&id, result.clone()).stale_reads = faults.first(|fault| fault.stale_reads).unwrap_or(0);
        }
        if !is_long_running(request) || issues_within(request).is_some() {
            self.store.commit(&id, change);
            return self.reply(request, Some(self.store.get(&id).map_or(&result, |entry| &entry.message)));
        }
        match change {
            Change::Create => self.store.set_phase(&id, Phase::Creating),
            Change::Delete => self.store.set_phase(&id, Phase::Deleting),
            Change::Update(..) | Change::Undelete => {}
        }
        let outcome = self.finished_operation(request);
        Reply::Operation(self.operations.start(&id, change, outcome, faults))
    }

    /// The id follows from the content, so that it does not depend on what else is being created. Labels are left out,
    /// since they may hold a marker that differs from run to run.
    fn assign_id(&self, request: &mut Request) -> Result<(), Status> {
        let mut content = request.body.clone();
        if let Some(labels) = &request.handler.kind.definition.labels {
            fields::set(&mut content, &labels.field, None);
        }
        let content = fields::json(&content).to_string();
        let collection = request.name.as_str().strip_suffix(ANY).unwrap_or_default().to_owned();
        for attempt in 0_u64.. {
            let name = format!("{collection}{}", stable::number(&[&content, &attempt.to_string()]));
            request.name = request.name.pattern().parse(&name).map_err(|error| Status::internal(error.to_string()))?;
            if !self.store.has_existed(&id_of(request)) {
                break;
            }
        }
        Ok(())
    }

    fn create(&self, request: &Request, faults: &Injected) -> Result<Accepted, Status> {
        let kind = &request.handler.kind;
        let body = writable_body(request);
        request.refuse(&kind.missing(&body, &request.carried()), "a value is required")?;
        let mut message = self.newborn(kind, body);
        kind.set_name(&mut message, &request.name);
        Tampering::new(kind, faults)?.apply(None, &mut message);
        Ok((Change::Create, message))
    }

    fn delete(&self, request: &Request, entry: &Entry) -> Result<Accepted, Status> {
        check_token(request, entry)?;
        let ResourceId { name, .. } = &entry.id;
        let blocks = |child: &&Entry| !child.id.kind.is_implicit() && !child.is_tombstone();
        if request.force() == Some(false)
            && let Some(child) = self.store.descendants(&entry.id).find(blocks)
        {
            let child = &child.id.name;
            return Err(Status::failed_precondition(format!("{name} still holds {child}; delete that, or set force")));
        }
        Ok((Change::Delete, entry.message.clone()))
    }
}

fn update(request: &Request, entry: &Entry, faults: &Injected) -> Result<Accepted, Status> {
    let kind = &request.handler.kind;
    if entry.is_tombstone() {
        return Err(Status::failed_precondition(format!("{} is deleted", entry.id.name)));
    }
    let mut patch = patch(request)?;
    if let Some((list, elements)) = request.edited_list(&entry.message)? {
        fields::set(&mut patch.body, list, Some(elements));
    }
    check_token(request, entry)?;
    let new = patch.apply(kind, &entry.message);
    request.refuse(&kind.immutable_changes(&entry.message, &new), "the field is immutable")?;
    request.refuse(&kind.missing(&new, &patch.paths), "a value is required")?;
    Ok((Change::Update(patch, Tampering::new(kind, faults)?), new))
}

fn patch(request: &Request) -> Result<Patch, Status> {
    let handler = &request.handler;
    let routes = &handler.kind.definition.methods.routes;
    let takes = |path: &String| match &handler.verb {
        Verb::Route(fields) => is_among(path, fields),
        _ => routes.iter().all(|route| route.method.name == handler.method.name || !is_among(path, &route.fields)),
    };
    let (mut body, names) = (writable_body(request), request.names.clone());
    if let Some(path) = &names {
        fields::copy(&request.body, &mut body, path);
    }
    let Some(mask) = request.mask().filter(|mask| *mask != ["*"]) else {
        let whole = handler.verb == Verb::Update && handler.method.field_for(&Input::Body).is_some();
        let (paths, merge) = (request.carried().into_iter().filter(takes).collect(), request.merge_patch.clone());
        return Ok(Patch { body, paths, whole: whole && merge.is_none(), merge, names });
    };
    let bad_mask = |cause: &str| invalid(&[request.field(&Input::Mask, "update_mask")], cause);
    let paths = handler.kind.read_mask(&mask, request.transport).map_err(|cause| bad_mask(&cause))?;
    match paths.iter().find(|path| !takes(path)) {
        Some(path) => Err(bad_mask(&format!("'{path}' cannot be updated by {}", handler.descriptor.name()))),
        None => Ok(Patch { body, paths, whole: false, merge: None, names }),
    }
}

fn undelete(request: &Request, entry: &Entry) -> Result<Accepted, Status> {
    if !entry.is_tombstone() {
        return Err(Status::already_exists(format!("{} is not deleted", entry.id.name)));
    }
    check_token(request, entry)?;
    Ok((Change::Undelete, entry.message.clone()))
}

fn check_token(request: &Request, entry: &Entry) -> Result<(), Status> {
    let own = request.handler.rpc().and_then(|rpc| rpc.token.as_ref());
    let Some(field) = own.or(entry.id.kind.definition.etag.as_ref()) else { return Ok(()) };
    let sent = request.text(&Input::Etag, "etag").or_else(|| fields::text(&request.body, field));
    if sent.is_some() && sent != fields::text(&entry.message, field) {
        return Err(Status::aborted(format!("the {field} is stale: {} has changed; read it again", entry.id.name)));
    }
    Ok(())
}

fn writable_body(request: &Request) -> DynamicMessage {
    let mut body = request.body.clone();
    request.handler.kind.strip(&mut body, |rules| rules.output_only);
    body
}

pub fn only_validates(request: &Request) -> bool {
    request.flag(request.field(&Input::ValidateOnly, "validate_only")) == Some(true)
}

pub fn is_among(path: &str, ancestors: &[String]) -> bool {
    ancestors.iter().any(|ancestor| fields::within(path, ancestor))
}
