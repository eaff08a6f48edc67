//! A resource within a component. Its type is erased: objects cross this boundary as JSON.

use krmgen_kind::health::Health;
use serde_json::Value;

use crate::resource::{Settings, Typed};
use crate::{Assessment, Cause, Cells, Object, ObjectId, Resource};

pub(crate) struct Member {
    pub id: ObjectId,
    pub settings: Settings,
    /// For each mutation, whether it fires. Building the component decides.
    pub firing: Vec<bool>,
    pub handlers: Box<dyn Handlers>,
}

impl<K: Object> From<Resource<K>> for Member {
    fn from(Resource { settings, typed }: Resource<K>) -> Self {
        Self { id: ObjectId::of(&typed.object), settings, firing: Vec::new(), handlers: Box::new(typed) }
    }
}

impl Member {
    /// The manifest, after the mutations that fire.
    pub fn render(&self, cells: &Cells) -> Result<Value, Cause> {
        self.handlers.render(&self.firing, cells)
    }
}

/// An object before and after its suspension's mutation, both as its Rust type writes them.
pub(crate) struct Suspending {
    pub before: Value,
    pub after: Value,
    /// What the suspension's check says of `before`.
    pub passes_check: bool,
    pub deletes: bool,
}

pub(crate) trait Handlers: Send + Sync {
    fn render(&self, firing: &[bool], cells: &Cells) -> Result<Value, Cause>;
    /// Its health now, and what that comes to once the grace period is over.
    fn assess(&self, object: &Value) -> Result<(Assessment<Health>, Health), Cause>;
    /// How it has ended, if it is a task that has.
    fn end(&self, object: &Value) -> Result<Option<Assessment<Health>>, Cause>;
    fn fill(&self, object: &Value, cells: &mut Cells) -> Result<(), Cause>;
    fn is_kept_when_suspended(&self) -> bool;
    /// None if it is kept.
    fn suspend(&self, object: &Value) -> Result<Option<Suspending>, Cause>;
}

impl<K: Object> Typed<K> {
    fn read(&self, object: &Value) -> Result<K, Cause> {
        self.object.read_like(object).map_err(Cause::Decode)
    }

    fn write(&self, object: &K) -> Result<Value, Cause> {
        let id = ObjectId::of(object);
        if id != ObjectId::of(&self.object) {
            return Err(Cause::Renamed { to: id.to_string() });
        }
        object.to_json().map_err(Cause::Encode)
    }
}

impl<K: Object> Handlers for Typed<K> {
    fn render(&self, firing: &[bool], cells: &Cells) -> Result<Value, Cause> {
        let mut object = self.object.clone();
        for (change, _) in self.changes.iter().zip(firing).filter(|(_, fires)| **fires) {
            change(&mut object, cells)?;
        }
        self.write(&object)
    }

    fn assess(&self, object: &Value) -> Result<(Assessment<Health>, Health), Cause> {
        let object = self.read(object)?;
        let assessment = (self.behaviour.health)(&object);
        let usual = assessment.health.overdue();
        let own = if usual == assessment.health { None } else { (self.behaviour.overdue)(&object) };
        Ok((assessment, own.map_or(usual, Health::from)))
    }

    fn end(&self, object: &Value) -> Result<Option<Assessment<Health>>, Cause> {
        let object = self.read(object)?;
        let assessment = (self.behaviour.health)(&object);
        let has_ended = match assessment.health {
            Health::Completed => true,
            Health::TaskFailing => (self.has_failed)(&object),
            _ => false,
        };
        Ok(has_ended.then_some(assessment))
    }

    fn fill(&self, object: &Value, cells: &mut Cells) -> Result<(), Cause> {
        if !self.fills.is_empty() {
            let object = self.read(object)?;
            self.fills.iter().for_each(|fill| fill(&object, cells));
        }
        Ok(())
    }

    fn is_kept_when_suspended(&self) -> bool {
        self.suspension.0.is_none()
    }

    fn suspend(&self, object: &Value) -> Result<Option<Suspending>, Cause> {
        let Some(steps) = &self.suspension.0 else { return Ok(None) };
        let mut object = self.read(object)?;
        let (before, passes_check) = (self.write(&object)?, (steps.check)(&object));
        (steps.mutation)(&mut object);
        let after = self.write(&object)?;
        (steps.mutation)(&mut object);
        if self.write(&object)? != after {
            return Err(Cause::RestlessSuspension);
        }
        Ok(Some(Suspending { before, after, passes_check, deletes: steps.deletes }))
    }
}
