//! Resources that read as something even when they do not exist, such as a switch that is off.

use krmgen_definition::Vacancy;
use krmgen_kind::ResourceName;
use prost_reflect::DynamicMessage;

use super::Kind;
use crate::fields;

impl Kind {
    /// What Get returns for a resource that does not exist. None if it fails.
    pub fn vacant(&self, name: &ResourceName) -> Option<DynamicMessage> {
        let vacancy = self.definition.methods.vacancy.as_ref()?;
        let mut message = DynamicMessage::new(self.message.clone());
        self.set_name(&mut message, name);
        if let Vacancy::State { field, values } = vacancy {
            fields::set_text(&mut message, field, values.first()?);
        }
        Some(message)
    }

    /// Whether a value at `path` bears on whether the resource exists.
    pub(super) fn shows_existence(&self, path: &str) -> bool {
        matches!(&self.definition.methods.vacancy, Some(Vacancy::Unset(paths)) if paths.iter().any(|it| it == path))
    }
}
