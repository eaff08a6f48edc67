//! What a component would apply, with no cluster.

use serde_json::Value;

use crate::member::Member;
use crate::{Cause, Cells, Component, Error, ObjectId};

/// One mutation of a component.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RegisteredMutation {
    /// The object that it edits.
    pub resource: ObjectId,
    /// The name that it was given.
    pub name: String,
    /// Whether it runs, for this component's version and settings.
    pub fires: bool,
}

impl Component {
    /// Every mutation, in the order of running.
    pub fn mutations(&self) -> Vec<RegisteredMutation> {
        let of_members = self.members.iter().flat_map(|member| {
            member.settings.mutations.iter().zip(&member.firing).map(|(declaration, fires)| RegisteredMutation {
                resource: member.id.clone(),
                name: declaration.name.clone(),
                fires: *fires,
            })
        });
        of_members.collect()
    }

    /// The manifests that it applies, in order, before the marks of ownership and trimming. Guards are not asked.
    ///
    /// A cell has the value in `assumed`, else what its resource's manifest fills it with. If the component is
    /// suspended, each manifest has its suspension's mutation too.
    pub fn preview(&self, assumed: &Cells) -> Result<Vec<Value>, Error> {
        let mut cells = assumed.clone();
        let applied = self.members.iter().filter(|member| member.settings.read_only.is_none());
        applied.map(|member| self.preview_one(member, &mut cells).map_err(|cause| cause.at(&member.id))).collect()
    }

    fn preview_one(&self, member: &Member, cells: &mut Cells) -> Result<Value, Cause> {
        let manifest = member.render(cells)?;
        member.handlers.fill(&manifest, cells)?;
        let suspending = if self.suspended { member.handlers.suspend(&manifest)? } else { None };
        Ok(suspending.map_or(manifest, |suspending| suspending.after))
    }
}
