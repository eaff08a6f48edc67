//! See journals/firestore-admin.md.

use krmgen_kind::hooks::{self, Context};

use crate::pb;

const DOCUMENT_NAME: &str = "__name__";

pub struct Hooks;

impl hooks::Hooks for Hooks {
    type Resource = pb::Index;

    /// The service adds the document's name to an index that does not list it.
    fn after_read(&self, context: Context<'_>, actual: &mut pb::Index) {
        let mut given = context.spec["fields"].as_array().into_iter().flatten();
        if !given.any(|field| field["fieldPath"] == DOCUMENT_NAME) {
            actual.fields.retain(|field| field.field_path != DOCUMENT_NAME);
        }
    }
}
