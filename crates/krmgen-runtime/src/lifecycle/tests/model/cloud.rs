//! The service of the model.

use std::collections::BTreeMap;

use super::setting::Setting;
use crate::lifecycle::{Name, Outcome, Refusal, Verb};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Thing {
    /// The object whose create made it. None for a stranger's.
    pub maker: Option<usize>,
    pub value: u8,
    pub is_tombstone: bool,
    /// Whether reads miss it until the next tick.
    pub lags: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub sender: usize,
    pub verb: Verb,
    pub name: Option<Name>,
    pub value: u8,
    pub request_id: Option<String>,
    pub is_replacement: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cloud {
    pub things: BTreeMap<Name, Thing>,
    /// Calls that have had no answer, each with the ticks that it may yet outlast.
    pub in_flight: Vec<(Call, u8)>,
    /// Each operation, with its outcome once it has ended.
    pub operations: Vec<(Call, Option<Outcome>)>,
    replies: BTreeMap<String, Outcome>,
    /// Who has deleted whose resource.
    pub deleted: Vec<(usize, Option<usize>)>,
    /// Whether an update has been accepted, where writes need approval.
    pub has_updated: bool,
    /// Whether the Delete of a replacement has taken the resource that it made way for.
    pub successor_deleted: bool,
}

impl Cloud {
    pub fn visible(&self, name: &Name) -> Option<&Thing> {
        self.things.get(name).filter(|thing| !thing.lags)
    }

    pub fn made_by(&self, maker: usize) -> impl Iterator<Item = (&Name, &Thing)> {
        self.things.iter().filter(move |(_, thing)| thing.maker == Some(maker) && !thing.is_tombstone)
    }

    pub fn knows_request(&self, id: &str) -> bool {
        self.replies.contains_key(id) || self.in_flight.iter().any(|(call, _)| call.request_id.as_deref() == Some(id))
    }

    pub fn execute(&mut self, setting: &Setting, mut call: Call, lags: bool) -> Outcome {
        let request_id = call.request_id.take().filter(|_| setting.kind.has_request_id);
        if let Some(reply) = request_id.as_ref().and_then(|id| self.replies.get(id)) {
            return reply.clone();
        }
        let name = call.name.clone().unwrap_or_else(|| format!("things/{}", self.things.len() + self.deleted.len()));
        let made = call.name.is_none().then(|| name.clone());
        match (call.verb, self.things.get(&name).map(|thing| thing.is_tombstone)) {
            (Verb::Create, None) | (Verb::Undelete, Some(true)) => {
                self.things
                    .insert(name, Thing { maker: Some(call.sender), value: call.value, is_tombstone: false, lags });
            }
            (Verb::Create | Verb::Undelete, _) => return Outcome::Refused(Refusal::Conflict),
            (Verb::Delete, None | Some(true)) => return Outcome::Refused(Refusal::Absent),
            (Verb::Update, None | Some(true)) => return Outcome::Refused(Refusal::Other),
            _ => {}
        }
        call.name = call.name.or(made.clone());
        self.has_updated |= call.verb == Verb::Update && setting.approves;
        let reply = if setting.has_operations {
            self.operations.push((call, None));
            Outcome::Running((self.operations.len() - 1).to_string())
        } else {
            self.carry_out(setting, &call);
            Outcome::Succeeded(made)
        };
        self.replies.extend(request_id.map(|id| (id, reply.clone())));
        reply
    }

    /// A create that fails leaves its resource behind.
    pub fn finish(&mut self, setting: &Setting, index: usize, fails: bool) {
        let call = self.operations[index].0.clone();
        if !fails {
            self.carry_out(setting, &call);
        }
        let made = call.name.filter(|_| call.verb == Verb::Create && setting.kind.assigns_ids);
        self.operations[index].1 = Some(if fails { Outcome::Failed(Refusal::Other) } else { Outcome::Succeeded(made) });
    }

    fn carry_out(&mut self, setting: &Setting, call: &Call) {
        let Some((name, thing)) = call.name.as_ref().and_then(|name| Some((name, self.things.get_mut(name)?))) else {
            return;
        };
        match call.verb {
            Verb::Update => thing.value = call.value,
            Verb::Delete => {
                self.deleted.push((call.sender, thing.maker));
                self.successor_deleted |= call.value == thing.value && call.is_replacement;
                thing.is_tombstone = true;
                if !setting.has_tombstones {
                    self.things.remove(name);
                }
                // Like a token, this keeps a late write from whatever takes the name next.
                // A replacement must do without that, since it is what takes the name next.
                let outlives = |verb| verb == Verb::Create || (verb == Verb::Delete && setting.replaces);
                self.in_flight.retain(|(other, _)| outlives(other.verb));
                let others =
                    self.operations.iter_mut().filter(|(other, end)| end.is_none() && other.verb == Verb::Delete);
                others.for_each(|(_, end)| *end = Some(Outcome::Failed(Refusal::Absent)));
            }
            Verb::Create | Verb::Undelete => {}
        }
    }
}
