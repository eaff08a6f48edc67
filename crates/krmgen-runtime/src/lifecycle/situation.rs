//! The facts of one decision. A fact that is not known yet is an `Err` with the step that finds it out, so that the
//! decisions read from top to bottom.

use super::binding::{Binding, Bound, Name};
use super::facts::{Candidates, Goal, Now, Poll, Read, Seen, Spec, Target, Traits};
use super::step::{Obstacle, Question, Step, Wait};

/// The value, or the step that has to come first.
pub type Known<T> = Result<T, Step>;

#[derive(Clone, Copy)]
pub struct Situation<'a> {
    pub kind: &'a Traits,
    pub goal: &'a Goal,
    pub seen: &'a Seen,
    pub now: Now,
}

impl<'a> Situation<'a> {
    /// None if the spec is invalid.
    pub fn target(self, question: Question) -> Known<Option<&'a Target>> {
        match &self.seen.spec {
            Spec::Unread => Err(Step::Ask(question)),
            Spec::Invalid => Ok(None),
            Spec::Valid(target) => Ok(Some(target)),
        }
    }

    /// Whether the spec is still that of this generation.
    pub fn has_spec_of(self, generation: i64) -> bool {
        generation >= self.goal.generation
    }

    /// The object that holds the name, if that is another.
    pub fn owner(self, name: &Name) -> Known<Option<&'a String>> {
        match &self.seen.rival {
            Some((taken, owner)) if taken == name => Ok(Some(owner)),
            _ if self.seen.claimed.contains(name) => Ok(None),
            _ => Err(Step::Ask(Question::Claim(name.clone()))),
        }
    }

    pub fn read(self, name: Option<&Name>) -> Known<&'a Read> {
        let read = self.seen.read.as_ref().filter(|read| read.name.as_ref() == name);
        read.ok_or_else(|| Step::Ask(Question::Get(name.cloned())))
    }

    /// Reads a resource that no other object holds, under either of its spellings.
    pub fn read_own(self, name: &Name) -> Known<&'a Read> {
        let claim = |name: &Name| match self.owner(name)? {
            Some(owner) => Err(Step::Block(Obstacle::Owned { name: name.clone(), owner: owner.clone() })),
            None => Ok(()),
        };
        claim(name)?;
        let read = self.read(Some(name))?;
        read.resource.iter().flat_map(|resource| &resource.alias).try_for_each(claim)?;
        Ok(read)
    }

    pub fn search(self, parent: Option<&Name>) -> Known<&'a Candidates> {
        self.seen.candidates.as_ref().ok_or_else(|| Step::Ask(Question::Search(parent.cloned())))
    }

    /// The other resources that a stray create may have made.
    pub fn duplicates(self, bound: &Bound) -> Known<Vec<Name>> {
        if bound.stray.is_none() || !self.kind.assigns_ids {
            return Ok(Vec::new());
        }
        Ok(self.search(None)?.best().iter().filter(|name| **name != bound.name).cloned().collect())
    }

    /// Passes once no operation is under way, or that of a create cannot be polled and reads have to tell.
    pub fn follow_operation(self, binding: &Binding) -> Known<()> {
        let Some(operation) = binding.operation() else { return Ok(()) };
        match (self.seen.poll, binding) {
            (None, _) => Err(Step::Ask(Question::Poll(operation))),
            (Some(Poll::Pending), _) => Err(Step::Wait(Wait::Operation)),
            // An update or a delete can be sent again.
            (Some(Poll::Denied), Binding::Bound(bound)) => {
                Err(Step::Become(Binding::Bound(Bound { operation: None, ..bound.clone() })))
            }
            (Some(Poll::Denied), _) => Ok(()),
        }
    }
}
