//! One object's way to its part.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use async_trait::async_trait;
use krmgen_definition::{Definition, Part};
use krmgen_kind::ResourceName;
use krmgen_kind::call::Code;
use krmgen_kind::hooks::{ErrorClass, Verb};
use prost_reflect::DynamicMessage;

use super::documents::{Document, Documents};
use super::edit::{Edit, ElementChange, ElementEdit, Slot};
use super::round::{Answer, Read, Round, Shared, Waiting};
use crate::catalog::LoadedKind;
use crate::cloud::transport::{Account, Budget, Clients};
use crate::cloud::{Cloud, Failure, Inputs, Progress, Reader};
use crate::iam::{policy_key, target_of};
use crate::k8s::Object;
use crate::message;
use crate::plan::{Secrets, is_tombstone};
use crate::worker::aside;

pub type SharedDocuments = Documents<Shared>;

/// Which reads of a document will do for a pass.
#[derive(Clone, Copy)]
pub struct Freshness {
    /// Those that began at this time or later. With None, any.
    pub since: Option<Instant>,
}

impl Freshness {
    pub const ANY: Self = Self { since: None };

    pub fn from_now() -> Self {
        Self { since: Some(Instant::now()) }
    }
}

pub struct PartCloud<'a> {
    pub clients: &'a Clients,
    pub documents: &'a SharedDocuments,
    pub kind: &'a LoadedKind,
    pub object: &'a Object,
    pub freshness: Freshness,
}

/// The document that a part lies in.
struct Place<'a> {
    definition: &'a Definition,
    name: ResourceName,
    document: Arc<Document<Shared>>,
    /// The resource that the document belongs to, if reading that can show that both have gone.
    owner: Option<&'a Definition>,
}

impl<'a> PartCloud<'a> {
    fn place(&self, part: &ResourceName) -> Result<Place<'a>, Failure> {
        let found = match &self.kind.definition.part {
            Some(Part::Element(element)) => {
                let name = part.parent().and_then(|parent| element.document.identity.parse(parent.as_str()).ok());
                let host = element.document.endpoint.host.as_deref().unwrap_or_default();
                name.map(|name| (format!("{host} {} {name}", element.document.kind), &*element.document, name, None))
            }
            Some(Part::Policy(rules)) => {
                let key = policy_key(rules, part.as_str());
                target_of(rules, part.as_str())
                    .map(|(target, name)| (key, &target.policy, name, target.resource.as_ref()))
            }
            None => None,
        };
        let (key, definition, name, owner) =
            found.ok_or_else(|| Failure::unsent(format!("{part} lies in no known document")))?;
        // The leader's check is that of its own tenant.
        self.clients.tenant().admit(Some(&name)).map_err(Failure::unsent)?;
        Ok(Place { definition, name, document: self.documents.of(key), owner })
    }

    fn load(&self, definition: &Definition) -> Result<LoadedKind, Failure> {
        LoadedKind::new(self.kind.code, definition.clone(), self.kind.pool.clone()).map_err(Failure::unsent)
    }

    fn round<'r>(&'r self, place: &'r Place<'_>, kind: &'r LoadedKind, secrets: &Secrets) -> Round<'r> {
        let cloud = Cloud::new(self.clients, kind, self.object, None).hiding(secrets);
        Round { document: &place.document, kind, cloud, credentials: self.clients.credentials_id(), name: &place.name }
    }

    /// What the calls for the document of `part` count against.
    pub fn account(&self, budget: &Budget, part: &ResourceName) -> Option<Arc<Account>> {
        let place = self.place(part).ok()?;
        Some(budget.account(&place.definition.endpoint, Some(&place.name)))
    }

    /// The document that holds `part`.
    pub async fn read(&self, part: &ResourceName) -> Read {
        let (place, credentials) = (self.place(part)?, self.clients.credentials_id());
        let fresh = |shared: &Shared| {
            let (began, read) = shared.reads.get(&credentials)?;
            self.freshness.since.is_none_or(|since| *began >= since).then(|| read.clone())
        };
        place.document.with(|shared| shared.readers += usize::from(fresh(shared).is_none()));
        let turn = async {
            let lead = place.document.found_or_lead(fresh).await;
            if lead.is_err() {
                place.document.gather_readers().await;
            }
            lead
        };
        let read = match aside(turn).await {
            Ok(read) => read,
            Err(_lead) => Box::pin(self.read_for_all(&place)).await,
        };
        match read {
            Err(failure) if failure.is_denial() && Box::pin(self.has_gone(&place)).await => Ok(None),
            read => read,
        }
    }

    /// A service may deny all access to the policy of what has been deleted, as it does to a caller with no rights.
    async fn has_gone(&self, place: &Place<'_>) -> bool {
        let Some(mut owner) = place.owner.cloned() else { return false };
        // A second denial proves nothing either, and to believe it would leave a grant in force.
        owner.methods.absent.retain(|absence| absence.code != Code::PermissionDenied);
        let Ok(kind) = self.load(&owner) else { return false };
        let read = Cloud::new(self.clients, &kind, self.object, None).get(&place.name).await;
        read.is_ok_and(|found| found.is_none_or(|found| is_tombstone(&kind, &found)))
    }

    fn slot(&self, part: &ResourceName) -> Option<Slot> {
        let Some(Part::Element(element)) = &self.kind.definition.part else { return None };
        Some(Slot {
            field: element.field.clone(),
            key: element.key.clone(),
            id: part.id().to_owned(),
            merged: element.merged,
        })
    }

    /// What a create, an update or a delete of an element comes to.
    pub fn element_edit(&self, verb: Verb, inputs: Inputs<'_>) -> Option<Edit> {
        let change = match verb {
            Verb::Create => ElementChange::Add(inputs.body?.clone()),
            Verb::Update => ElementChange::Replace { read: inputs.read?.clone(), with: inputs.body?.clone() },
            _ => ElementChange::Remove,
        };
        Some(Edit::Element(ElementEdit { slot: self.slot(inputs.location.name.as_ref()?)?, change }.into()))
    }

    /// Has the edits written, along with those of other objects. An error is kept clear of `secrets`.
    pub async fn write(&self, verb: Verb, part: &ResourceName, edits: Vec<Edit>, secrets: &Secrets) -> Answer {
        let (place, credentials) = (self.place(part)?, self.clients.credentials_id());
        let methods = &place.definition.methods;
        let is_slow = methods.update.iter().any(|update| place.definition.protocol.is_long_running(&update.name));
        let (is_alone, secrets) = (is_slow && !self.clients.retries(), secrets.clone());
        let own = Arc::new(Waiting { credentials, edits, secrets, is_alone, answer: OnceLock::new() });
        place.document.with(|shared| shared.waiting.push(Arc::clone(&own)));
        let turn = async {
            let lead = place.document.found_or_lead(|_| own.answer.get()).await;
            if lead.is_err() {
                place.document.gather_writers().await;
            }
            lead
        };
        if let Err(_lead) = aside(turn).await {
            Box::pin(self.write_for_all(&place)).await;
        }
        let lost = || Err(Failure::unreadable("the pass that sent the write has panicked"));
        match own.answer.get().cloned().unwrap_or_else(lost) {
            // Only a read of ours can have found that, and not the service's word on some other thing in the write.
            Err(failure) if verb == Verb::Delete && failure.error.unsent && failure.error.code == Code::NotFound => {
                Err(Failure { class: ErrorClass::Absent, ..failure.of_write(verb) })
            }
            Err(failure) if verb == Verb::Delete && failure.is_denial() && Box::pin(self.has_gone(&place)).await => {
                Ok(Progress::Done(None))
            }
            Ok(Progress::Failed(failure)) => Ok(Progress::Failed(failure.of_write(verb))),
            answer => answer.map_err(|failure| failure.of_write(verb)),
        }
    }

    /// The leader's work. It answers all that wait with the same credentials.
    async fn write_for_all(&self, place: &Place<'_>) {
        let idle = async {
            let kind = self.load(place.definition)?;
            self.round(place, &kind, &Secrets::default()).await_operation().await.map(|()| kind)
        };
        let (idle, credentials) = (idle.await, self.clients.credentials_id());
        let is_ours = |waiting: &mut Arc<Waiting>| waiting.credentials == credentials;
        let batch: Vec<_> = place.document.with(|shared| shared.waiting.extract_if(.., is_ours).collect());
        let mut secrets = Secrets::default();
        for waiting in &batch {
            secrets.extend(&waiting.secrets);
        }
        match idle {
            Ok(kind) => self.round(place, &kind, &secrets).write(&batch).await,
            Err(failure) => batch.iter().for_each(|waiting| drop(waiting.answer.set(Err(failure.clone())))),
        }
    }

    async fn read_for_all(&self, place: &Place<'_>) -> Read {
        self.round(place, &self.load(place.definition)?, &Secrets::default()).read().await
    }
}

#[async_trait]
impl Reader for PartCloud<'_> {
    async fn get(&self, name: &ResourceName) -> Result<Option<DynamicMessage>, Failure> {
        let Some(slot) = self.slot(name) else { return Ok(None) };
        // An id that the key cannot hold would be left out, and the element would get that of zero.
        let mut probe = DynamicMessage::new(self.kind.message.clone());
        let fits = message::set_json(&mut probe, &slot.key, slot.id.as_str().into()).is_some() && slot.holds(&probe);
        if !fits && slot.has_key() {
            return Err(Failure::unsent(format!("the id {:?} must be a whole number, with no leading zero", slot.id)));
        }
        let Some(document) = self.read(name).await? else { return Ok(None) };
        // Of a part that the document only names, nothing is known but its id.
        Ok(slot.find(&document.message).or_else(|| slot.is_named_in(&document.message).then_some(probe)))
    }
}
