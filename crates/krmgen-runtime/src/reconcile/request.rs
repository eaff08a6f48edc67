//! Turns the lifecycle's write into a call, and into what the record must say before that is sent.

use std::hash::{DefaultHasher, Hash, Hasher};

use krmgen_definition::{Method, Part};
use krmgen_kind::ResourceName;
use krmgen_kind::hooks::Verb;
use prost_reflect::DynamicMessage;

use crate::cloud::{Edit, Failure, Inputs, Progress, new_request_id};
use crate::iam::Change;
use crate::inquiry::{Inquiry, Reads, Remote, name_paths};
use crate::lifecycle::{Contents, Creating, Write};
use crate::message::message_to_json;
use crate::plan::{Action, Applied, Blocked, Location, Plan};

pub struct Request<'a> {
    verb: Verb,
    method: &'a Method,
    location: Location,
    body: Option<DynamicMessage>,
    /// The resource that an update's body was made from.
    read: Option<DynamicMessage>,
    mask: Vec<String>,
    id: Option<String>,
    /// For the IAM kinds, in place of a body.
    changes: Vec<Change>,
    /// The proto paths that an update changes.
    pub changed: Vec<String>,
    /// What to tell once the service has accepted it. A delete has an event of its own.
    pub announcement: Option<Announcement>,
}

pub struct Announcement {
    pub what: String,
    pub action: &'static str,
    /// Spec paths.
    pub fields: Vec<String>,
}

impl<'a> Request<'a> {
    /// Begins the write in the inquiry's ledger, unless it is blocked.
    pub fn begin(inquiry: &mut Inquiry<'a>, write: &Write) -> Result<Self, Blocked> {
        let (mut request, contents) = match write {
            Write::Create(creating) => create(inquiry, creating)?,
            Write::Undelete(bound) => undelete(inquiry, inquiry.parse(&bound.name)?)?,
            Write::Update(bound) => update(inquiry, inquiry.parse(&bound.name)?)?,
            Write::Delete(name) => delete(inquiry, inquiry.parse(name)?)?,
            Write::Replace(bound) => {
                let (request, contents) = delete(inquiry, inquiry.parse(&bound.name)?)?;
                let what = format!("deleting {} to replace it", bound.name);
                let announcement = Some(Announcement { what, action: "create", fields: Vec::new() });
                (Request { announcement, ..request }, contents)
            }
        };
        inquiry.updates.secrets = inquiry.desired.as_ref().map(|desired| desired.secrets.clone()).unwrap_or_default();
        request.body.iter().for_each(|body| inquiry.updates.secrets.extend_from(inquiry.kind, body));
        request.changes = std::mem::take(&mut inquiry.changes);
        let of_create = inquiry.begin(write, contents);
        request.id = request.id.or(of_create);
        Ok(request)
    }

    fn new(verb: Verb, method: Option<&'a Method>, location: Location) -> Result<Self, Blocked> {
        let method = method.ok_or_else(unplanned)?;
        Ok(Self {
            verb,
            method,
            location,
            body: None,
            read: None,
            mask: Vec::new(),
            id: None,
            changes: Vec::new(),
            changed: Vec::new(),
            announcement: None,
        })
    }

    pub async fn send(&self, reads: &Reads<'_>, remote: Remote<'_>) -> Result<Progress, Failure> {
        let (body, read, request_id) = (self.body.as_ref(), self.read.as_ref(), self.id.as_deref());
        let inputs = Inputs { body, read, mask: &self.mask, request_id, ..Inputs::at(&self.location) };
        let Some(name) = self.location.name.as_ref().filter(|_| Part::is_edit(self.method)) else {
            return reads.cloud(remote.clients).write(self.verb, self.method, inputs).await;
        };
        let part = reads.part(remote);
        let edits = self.changes.iter().cloned().map(Edit::Policy).chain(part.element_edit(self.verb, inputs));
        Box::pin(part.write(self.verb, name, edits.collect(), reads.secrets)).await
    }
}

/// The lifecycle asks only for what the planner has planned and the kind can do.
fn unplanned() -> Blocked {
    Blocked::new("the controller chose a write that it had not planned; please report this")
}

fn with_applied(inquiry: &Inquiry<'_>, applied: Applied, pending: Applied) -> Contents {
    Contents { applied, pending, ..inquiry.ledger.contents.clone() }
}

fn create<'a>(inquiry: &Inquiry<'a>, creating: &Creating) -> Result<(Request<'a>, Contents), Blocked> {
    let (Some(Plan { action: Action::Create(body), applied, target, .. }), Some(desired)) =
        (&inquiry.plan, &inquiry.desired)
    else {
        return Err(unplanned());
    };
    let location = inquiry.observed.name.clone().map_or_else(|| desired.location.clone(), Location::of);
    let what = format!("creating {}", location.name.as_ref().map_or("the resource", ResourceName::as_str));
    let request = Request {
        body: Some(body.clone()),
        announcement: Some(Announcement { what, action: "create", fields: Vec::new() }),
        ..Request::new(Verb::Create, inquiry.kind.definition.methods.create.as_ref(), location)?
    };
    // The reply to a replay may be that of the first attempt, which sent other secrets.
    let pending = if creating.request_id.is_some() { applied } else { target };
    Ok((request, Contents { revision: None, ..with_applied(inquiry, applied.clone(), pending.clone()) }))
}

fn undelete<'a>(inquiry: &Inquiry<'a>, name: ResourceName) -> Result<(Request<'a>, Contents), Blocked> {
    let method = inquiry.kind.definition.methods.soft_delete.as_ref().and_then(|marker| marker.undelete.as_ref());
    let request = Request {
        body: inquiry.observed.actual.clone(),
        id: Some(new_request_id()),
        announcement: Some(Announcement { what: format!("undeleting {name}"), action: "undelete", fields: Vec::new() }),
        ..Request::new(Verb::Create, method, Location::of(name))?
    };
    let applied = &inquiry.ledger.contents.applied;
    // What the tombstone held proves nothing.
    let pending = Applied { unreadable: std::collections::BTreeMap::new(), ..applied.clone() };
    Ok((request, with_applied(inquiry, applied.clone(), pending)))
}

fn update<'a>(inquiry: &mut Inquiry<'a>, name: ResourceName) -> Result<(Request<'a>, Contents), Blocked> {
    let (kind, now) = (inquiry.kind, (inquiry.clock)().steady);
    let Some(Plan { action: Action::Update(update), applied, target, .. }) = &inquiry.plan else {
        return Err(unplanned());
    };
    let Some(call) = update.next_call(&kind.definition, |masked| inquiry.updates.may_send(masked, now)) else {
        return Err(Blocked::new(format!(
            "{} still differs after the service accepted an update; give the value as the service returns it, or list \
             the field in the annotation {}",
            name_paths(&update.differences),
            kind.qualified("unmanaged")
        )));
    };
    let meanwhile = call.applied_meanwhile(applied);
    let is_whole = kind.definition.policy().is_some();
    let pending = if is_whole { target.clone() } else { call.applied_after(&kind.definition, &meanwhile, target) };
    let mut hasher = DefaultHasher::new();
    (&call.mask, message_to_json(&update.body)).hash(&mut hasher);
    let differences: Vec<_> = call.differences.iter().copied().cloned().collect();
    let fields = differences.iter().map(|difference| difference.path.clone()).collect();
    let request = Request {
        body: Some(update.body.clone()),
        read: inquiry.observed.actual.clone(),
        mask: call.mask.clone(),
        changed: differences.iter().map(|difference| difference.field.clone()).collect(),
        announcement: Some(Announcement { what: name_paths(&differences), action: "update", fields }),
        id: Some(inquiry.updates.begin(call.mask.clone(), differences, hasher.finish())),
        ..Request::new(Verb::Update, Some(call.method), Location::of(name))?
    };
    Ok((request, with_applied(inquiry, meanwhile, pending)))
}

fn delete<'a>(inquiry: &mut Inquiry<'a>, name: ResourceName) -> Result<(Request<'a>, Contents), Blocked> {
    let (kind, actual) = (inquiry.kind, inquiry.observed.actual.clone());
    let request = Request {
        body: actual,
        id: Some(inquiry.updates.delete_id.get_or_insert_with(new_request_id).clone()),
        ..Request::new(Verb::Delete, kind.definition.methods.delete.as_ref(), Location::of(name))?
    };
    let applied = &inquiry.ledger.contents.applied;
    Ok((request, with_applied(inquiry, applied.clone(), applied.clone())))
}
