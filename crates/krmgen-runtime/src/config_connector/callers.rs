//! The clients of each namespace, with the service account and the billing project that its context names.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::context::{Caller, Payer};
use crate::cloud::transport::Clients;
use crate::lock;
use crate::plan::Blocked;
use crate::policy::PerNamespace;

pub struct Callers {
    of_tenants: PerNamespace<Clients>,
    /// Kept by namespace, since each holds its token.
    made: Mutex<HashMap<Option<String>, (Caller, Clients)>>,
}

impl Callers {
    pub fn new(of_tenants: PerNamespace<Clients>) -> Self {
        Self { of_tenants, made: Mutex::default() }
    }

    /// With the confinement of the namespace's tenant, whatever `caller` says.
    pub fn of(&self, namespace: Option<&str>, caller: &Caller) -> Result<Clients, Blocked> {
        let mut clients = self.of_tenants.of(namespace).clone();
        if *caller == Caller::default() {
            return Ok(clients);
        }
        let (mut made, key) = (lock(&self.made), namespace.map(str::to_owned));
        if let Some((_, clients)) = made.get(&key).filter(|(made_for, _)| made_for == caller) {
            return Ok(clients.clone());
        }
        if let Some(account) = &caller.service_account {
            let tenant = clients.tenant().acting_as(account).map_err(|cause| Caller::refused(&cause))?;
            clients = clients.for_tenant(&Arc::new(tenant)).map_err(|cause| Caller::refused(&cause))?;
        }
        clients = match &caller.payer {
            None => clients,
            Some(Payer::Resource) => clients.charging_each_project(),
            Some(Payer::Project(project)) => clients.charging(project).map_err(|cause| Caller::refused(&cause))?,
        };
        made.insert(key, (caller.clone(), clients.clone()));
        Ok(clients)
    }

    /// For a namespace that may make no call.
    pub fn closed(&self, namespace: Option<&str>) -> Clients {
        self.of_tenants.of(namespace).clone().closed()
    }
}
