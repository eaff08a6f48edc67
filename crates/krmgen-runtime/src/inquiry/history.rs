//! What the planner is told of an object's past.

use krmgen_kind::health::{self, Category, Health};

use crate::catalog::LoadedKind;
use crate::k8s::Object;
use crate::lifecycle::{Binding, Creating, Inherited, Ledger, Now};
use crate::plan::History;

pub fn history<'a>(kind: &LoadedKind, object: &'a Object, ledger: &'a Ledger, now: Now) -> History<'a> {
    let binding = &ledger.binding;
    let left_at = match binding {
        Binding::Inherited(Inherited { from_another_controller: true, generation, .. }) => Some(*generation),
        _ => None,
    };
    let (is_first_look, has_existed) = match binding {
        Binding::Bound(_) => (false, true),
        Binding::Creating(creating) => (creating.name.is_none(), creating.earlier.is_some()),
        Binding::Inherited(inherited) => (inherited.name.is_none(), true),
        Binding::Observing { name } => (true, name.is_some()),
        _ => (true, false),
    };
    let is_task = kind.definition.health.as_ref().is_some_and(|health| health.category == Category::Task);
    let health = object.condition(health::CONDITION).and_then(|condition| Health::parse(condition.reason));
    History {
        revision: ledger.contents.revision.as_deref(),
        inherited: left_at.is_some_and(|generation| generation >= object.generation()),
        taken_over: left_at.is_some(),
        just_created: matches!(binding, Binding::Creating(Creating { generation, .. }) if *generation == object.generation()),
        is_first_look,
        task_finished: (is_task && has_existed)
            .then_some(matches!(health, Some(Health::Completed | Health::TaskFailing))),
        ..History::new(object.uid(), &ledger.contents.applied, now.wall.into())
    }
}
