//! Which objects of a cluster hold which resources, for `plan --live`.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::ties::Ties;
use crate::catalog::Catalog;
use crate::cli::error::Error;
use crate::iam::Declarations;
use crate::inquiry::{binding_of, standing_of};
use crate::k8s::{ApiType, Cluster, ObjectKey};
use crate::policy::{Claim, Resource, Tenants};

#[derive(Default)]
pub struct Owners {
    claims: HashMap<Resource, Vec<Claim>>,
    pub declarations: Arc<Declarations>,
    pub ties: HashMap<ObjectKey, Ties>,
    /// Why some objects are unknown.
    pub gaps: Vec<String>,
}

impl Owners {
    /// Lists the objects of every kind that these services have, in one namespace or in all.
    pub async fn read(
        cluster: &Cluster,
        namespace: Option<&str>,
        catalog: &Catalog,
        services: &HashSet<String>,
        tenants: &Tenants,
    ) -> Result<Self, Error> {
        let mut owners = Self::default();
        for names in catalog.names_in(services) {
            let api = ApiType::of(names);
            let objects = match cluster.list(&api, namespace).await {
                Err(error) if error.is_denied() => {
                    owners.gaps.push(format!("conflicts with other objects were not all checked: {error}"));
                    continue;
                }
                listed => listed?,
            };
            for object in objects {
                let Some(kind) = catalog.load(names.group, names.kind).transpose()? else { break };
                let key = ObjectKey::new(&api, object.namespace(), object.name());
                let (binding, tenant) = (binding_of(&kind, &object), tenants.of(object.namespace()));
                owners.declarations.observe(&key, standing_of(&kind, &object, tenant));
                owners.ties.insert(key.clone(), Ties::of(&kind, &object, binding.name().map(String::as_str)));
                if let Some(claim) = Claim::of(&kind, &key, &object, &binding, tenant) {
                    for resource in &claim.resources {
                        owners.claims.entry(resource.clone()).or_default().push(claim.clone());
                    }
                }
            }
        }
        Ok(owners)
    }

    /// The object goes, and leaves its resource to whoever names it next.
    pub fn release(&mut self, key: &ObjectKey) {
        self.claims.values_mut().for_each(|claims| claims.retain(|claim| claim.holder != *key));
    }

    pub fn of(&self, resource: &Resource) -> Option<&ObjectKey> {
        Claim::owner(self.claims.get(resource)?)
    }
}
