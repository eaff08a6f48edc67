//! Stores a value that only the reply to a create holds, such as a private key, and says so if it is lost.
//!
//! The Secret is written before the sync record, and names the resource. So once it is there, no crash loses either.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use krmgen_definition::Issued;
use serde_json::{Map, Value, json};

use super::owned::{Owner, controller_of, failed};
use crate::catalog::LoadedKind;
use crate::cloud::{Made, Progress};
use crate::inquiry::Inquiry;
use crate::k8s::{ApiType, Cluster, Object, ObjectKey, to_the_second};
use crate::lifecycle::{Binding, Origin, Verb};
use crate::plan::Blocked;

/// The Secret's annotations that name the resource, and the create that made it.
const RESOURCE_ANNOTATION: &str = "issued-for";
const CREATE_ANNOTATION: &str = "issued-by";

/// The place of one object's value.
pub struct Keeper<'a> {
    cluster: &'a Cluster,
    rules: &'a Issued,
    owner: Owner<'a>,
    secret: ObjectKey,
}

impl<'a> Keeper<'a> {
    /// None for a kind that is issued nothing.
    pub fn of(cluster: &'a Cluster, key: &'a ObjectKey, inquiry: &Inquiry<'a>) -> Option<Self> {
        let secret = ObjectKey::new(&ApiType::new("", "v1", "Secret", "secrets"), key.namespace.as_deref(), &key.name);
        let rules = inquiry.kind.definition.issued.as_ref()?;
        Some(Self { cluster, rules, owner: Owner::of(inquiry.kind, key, inquiry.object), secret })
    }

    /// Fails unless the Secret could be written, so that nothing is created whose value has nowhere to go.
    pub async fn prepare(&self, inquiry: &Inquiry<'_>) -> Result<(), Blocked> {
        if goes_in_status(inquiry) {
            return Ok(());
        }
        if let Some(left) = self.own_secret().await?.filter(|secret| controller_of(secret).is_none()) {
            let name = left.annotation(&inquiry.kind.qualified(RESOURCE_ANNOTATION)).unwrap_or("an earlier resource");
            let id = inquiry.kind.definition.identity.id_field.as_deref().unwrap_or("resourceID");
            return Err(failed(format!(
                "{} holds the only copy of `{}` of {name}; put that id in spec.{id}, or delete the Secret",
                self.secret, self.rules.key
            )));
        }
        self.owner.rehearse(self.cluster, &self.secret).await
    }

    /// Writes a value that so far only this process has.
    pub async fn store(&self, inquiry: &mut Inquiry<'_>) -> Result<(), Blocked> {
        let Some(value) = &inquiry.updates.issued else { return Ok(()) };
        if goes_in_status(inquiry) {
            inquiry
                .updates
                .issued
                .take_if(|value| stored_in_status(inquiry.kind, inquiry.object).as_ref() == Some(value));
            return Ok(());
        }
        self.write(inquiry, value).await.map_err(|error| {
            failed(format!(
                "{}. The service gives `{}` only once, and a restart of the manager before this is mended loses it",
                error.message, self.rules.key
            ))
        })?;
        inquiry.updates.issued = None;
        Ok(())
    }

    /// Takes the resource's name from the Secret, if a crash kept it from the record.
    pub async fn recover(&self, inquiry: &mut Inquiry<'_>) -> Result<(), Blocked> {
        let Some(create) = create_id(inquiry).filter(|_| inquiry.ledger.binding.is_name_unknown()) else {
            return Ok(());
        };
        let Some(secret) = self.own_secret().await? else { return Ok(()) };
        let annotation = |name| secret.annotation(&inquiry.kind.qualified(name));
        if let Some(name) = annotation(RESOURCE_ANNOTATION).filter(|_| annotation(CREATE_ANNOTATION) == Some(&create)) {
            inquiry.took(Verb::Create, Ok(Progress::Done(Some(Made { name: name.to_owned(), issued: None }))));
        }
        Ok(())
    }

    /// Fails unless the value of a resource that the object created is stored.
    pub async fn verify(&self, inquiry: &mut Inquiry<'_>) -> Result<(), Blocked> {
        self.store(inquiry).await?;
        let (binding, shown) = (&inquiry.ledger.binding, stored_in_status(inquiry.kind, inquiry.object));
        let Some(name) = binding.name().filter(|_| binding.origin() == Some(Origin::Created)) else { return Ok(()) };
        if goes_in_status(inquiry) && (shown.is_some() || inquiry.updates.issued.is_some()) {
            return Ok(());
        }
        // One that another controller wrote does not name its resource.
        let is_for_it = |secret: &Object| {
            secret.annotation(&inquiry.kind.qualified(RESOURCE_ANNOTATION)).is_none_or(|it| it == name)
        };
        let secret = self.own_secret().await?.filter(is_for_it);
        match secret.as_ref().and_then(|secret| secret.0["data"][&self.rules.key].as_str()).or(shown.as_deref()) {
            // Writing it again ties a restored Secret to the restored object.
            Some(value) => self.write(inquiry, value).await,
            None => Err(failed(format!(
                "{} does not hold `{}` of {name}, which the service gave only once. Restore the Secret, or delete this \
                 object and create it again for a new resource",
                self.secret, self.rules.key
            ))),
        }
    }

    /// A resource that outlives its object keeps its Secret.
    pub async fn leave(&self) -> Result<(), Blocked> {
        self.owner.disown(self.cluster, &self.secret).await.map_err(failed)
    }

    async fn own_secret(&self) -> Result<Option<Object>, Blocked> {
        Ok(self.cluster.get(&self.secret).await.map_err(failed)?.filter(|secret| self.owner.owns(secret)))
    }

    async fn write(&self, inquiry: &Inquiry<'_>, value: &str) -> Result<(), Blocked> {
        let notes =
            [(RESOURCE_ANNOTATION, inquiry.ledger.binding.name().cloned()), (CREATE_ANNOTATION, create_id(inquiry))];
        let notes = notes.into_iter().filter_map(|(name, text)| Some((inquiry.kind.qualified(name), text?.into())));
        let data = Map::from_iter([(self.rules.key.clone(), json!(value))]);
        self.owner.write(self.cluster, &self.secret, data, notes.collect()).await
    }
}

/// Tells the create that is under way from all others.
fn create_id(inquiry: &Inquiry<'_>) -> Option<String> {
    let Binding::Creating(creating) = &inquiry.ledger.binding else { return None };
    Some(format!("{} {}", inquiry.object.uid(), to_the_second(creating.since)))
}

fn goes_in_status(inquiry: &Inquiry<'_>) -> bool {
    let in_status = inquiry.kind.definition.issued.as_ref().and_then(|rules| rules.in_status.as_ref());
    in_status.is_some_and(|it| inquiry.object.annotation(&inquiry.kind.qualified(&it.unless)) == Some("false"))
}

/// Status holds a string as it is, and bytes in base64.
fn is_text(kind: &LoadedKind) -> bool {
    let field = kind.definition.issued.as_ref().and_then(|rules| kind.message.get_field_by_name(&rules.field));
    field.is_some_and(|field| field.kind() == prost_reflect::Kind::String)
}

/// In base64.
fn stored_in_status(kind: &LoadedKind, object: &Object) -> Option<String> {
    let shown = object.status()[&kind.definition.issued.as_ref()?.in_status.as_ref()?.field].as_str()?;
    Some(if is_text(kind) { BASE64_STANDARD.encode(shown) } else { shown.to_owned() })
}

/// The member of status that holds the value, and what it should be. No read can give that again, so it stays.
pub fn for_status(inquiry: &Inquiry<'_>, latest: &Object) -> Option<(String, Value)> {
    let field = &inquiry.kind.definition.issued.as_ref()?.in_status.as_ref()?.field;
    let fresh = inquiry.updates.issued.clone().filter(|_| goes_in_status(inquiry));
    let kept = stored_in_status(inquiry.kind, latest).filter(|_| !inquiry.ledger.binding.is_name_unknown());
    let as_text = |value: String| String::from_utf8(BASE64_STANDARD.decode(value).ok()?).ok();
    let shown = fresh.or(kept).and_then(|value| if is_text(inquiry.kind) { as_text(value) } else { Some(value) });
    Some((field.clone(), json!(shown)))
}
