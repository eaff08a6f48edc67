//! See journals/dataproc.md.

use krmgen_kind::hooks::{self, Context};

use crate::pb;

pub struct Hooks;

impl hooks::Hooks for Hooks {
    type Resource = pb::Batch;

    /// The service puts the name of a property's file before its key, as in `spark:spark.driver.cores`.
    fn normalize(&self, _: Context<'_>, desired: &mut pb::Batch, actual: Option<&pb::Batch>) {
        let stored = actual.and_then(|batch| batch.runtime_config.as_ref());
        let (Some(wanted), Some(stored)) = (&mut desired.runtime_config, stored) else { return };
        for prefixed in stored.properties.keys() {
            let key = prefixed.split_once(':').map(|(_, key)| key).filter(|key| !stored.properties.contains_key(*key));
            if let Some(value) = key.and_then(|key| wanted.properties.remove(key)) {
                wanted.properties.insert(prefixed.clone(), value);
            }
        }
    }
}
