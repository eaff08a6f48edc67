//! See journals/bigquery-datatransfer.md.

use krmgen_kind::hooks::{self, Context};

use crate::pb;

const KEY_PARAMETER: &str = "destination_table_kms_key";

pub struct Hooks;

impl hooks::Hooks for Hooks {
    type Resource = pb::TransferConfig;

    /// The service copies the encryption key into the parameters.
    fn after_read(&self, context: Context<'_>, actual: &mut pb::TransferConfig) {
        if let Some(params) = actual.params.as_mut().filter(|_| context.spec["params"][KEY_PARAMETER].is_null()) {
            params.fields.remove(KEY_PARAMETER);
        }
    }
}
