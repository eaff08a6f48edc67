//! Lists of steps that are each sent once. The digest in the record tells how much of such a list has been sent.

use prost_reflect::{FieldDescriptor, Value};

use super::place::Place;
use super::proof::unreadables;
use super::want::{self, Want, Wants};
use super::{Applied, Blocked, Desired, History, Update};
use crate::catalog::LoadedKind;

pub struct Appending<'a> {
    pub kind: &'a LoadedKind,
    pub desired: &'a Desired,
    pub history: &'a History<'a>,
    pub wants: &'a Wants,
}

impl Appending<'_> {
    fn lists(&self) -> impl Iterator<Item = FieldDescriptor> {
        let rules = self.kind.definition.rules.0.iter().filter(|(_, rules)| rules.append_only);
        rules.filter_map(|(name, _)| self.kind.message.get_field_by_name(name))
    }

    fn digest(&self, list: &FieldDescriptor, steps: &[Want]) -> Option<String> {
        let wants = vec![(list.clone(), Want::List(steps.to_vec()))];
        Some(unreadables(&wants, &Place::root(self.kind), self.desired, self.history.uid).pop()?.digest)
    }

    /// A new resource has had none of the steps.
    pub fn start(&self, applied: &mut Applied) {
        applied.inputs.extend(self.lists().filter_map(|list| Some((list.name().to_owned(), self.digest(&list, &[])?))));
    }

    /// What was sent stays known while the spec has no list, so that one which comes later is not sent twice.
    pub fn remember(&self, applied: &mut Applied) {
        for list in self.lists().filter(|list| !applied.inputs.contains_key(list.name())).collect::<Vec<_>>() {
            let sent = self.history.applied.inputs.get(list.name()).cloned().or_else(|| self.digest(&list, &[]));
            applied.inputs.extend(sent.map(|digest| (list.name().to_owned(), digest)));
        }
    }

    /// Takes the steps that have been sent out of an update.
    pub fn trim(&self, update: &mut Update) -> Result<(), Blocked> {
        for list in self.lists().filter(|list| update.differences.iter().any(|it| it.field == list.name())) {
            let Some(Want::List(steps)) = want::at(self.wants, list.name()) else { continue };
            let Some(recorded) = self.history.applied.inputs.get(list.name()) else { continue };
            let sent = (0..steps.len()).rfind(|count| self.digest(&list, &steps[..*count]).as_ref() == Some(recorded));
            let sent = sent.ok_or_else(|| {
                let path = self.desired.path_for_people(self.kind, &Place::root(self.kind).field(&list));
                Blocked::at(path, "must still start with what has been sent; put that back, and add to the end")
            })?;
            if let Value::List(items) = update.body.get_field_mut(&list) {
                *items = items.iter().skip(sent).cloned().collect();
            }
        }
        Ok(())
    }
}
