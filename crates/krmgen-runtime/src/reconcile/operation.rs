//! Follows the operation in the record, or does without where it cannot be polled.

use krmgen_kind::hooks::Verb;

use super::apply::Then;
use super::create::age;
use super::pass::{Halt, Pass};
use super::recover::REQUEST_ID_LIFE;
use crate::cloud::{Progress, Reader, search};
use crate::plan::{Desired, Operation, OperationVerb, Reason};

impl Pass<'_> {
    /// Polls the operation in the record, if there is one.
    pub async fn follow_operation(&mut self, desired: Option<&Desired>) -> Result<Then, Halt> {
        let Some(Operation { name, verb, applied }) = self.record.operation.clone() else { return Ok(Then::Replan) };
        let scope = self.known_name()?.or_else(|| self.intended_parent());
        let progress = match self.cloud(desired).poll(hook_verb(verb), &name, scope.as_ref()).await {
            Err(failure) if failure.is_denial() && self.can_go_by_reads(desired).await? => {
                let sentence = format!("The operation {name} cannot be polled, so the resource is read: {failure}");
                self.events.push((Reason::Updating, sentence));
                Progress::Expired
            }
            polled => polled?,
        };
        self.advance(verb, progress, applied)
    }

    /// An update or a delete can be sent again. A create cannot, while the first may still be under way.
    async fn can_go_by_reads(&self, desired: Option<&Desired>) -> Result<bool, Halt> {
        let Some(intent) = &self.record.creating else { return Ok(true) };
        if age(intent) > REQUEST_ID_LIFE {
            return Ok(true);
        }
        let cloud = self.cloud(desired);
        if let Some(name) = self.known_name()? {
            return Ok(cloud.get(&name).await?.is_some());
        }
        let found = search(self.kind, self.object, desired, self.intended_parent().as_ref(), &cloud).await?;
        Ok(!found.best().is_empty())
    }
}

fn hook_verb(verb: OperationVerb) -> Verb {
    match verb {
        OperationVerb::Create | OperationVerb::Undelete => Verb::Create,
        OperationVerb::Update => Verb::Update,
        OperationVerb::Delete => Verb::Delete,
    }
}
