//! What one object asks of a policy, and what has to change for that.

use std::collections::BTreeMap;

use krmgen_definition::PolicyRole;
use serde_json::Value;

use super::entry::{Condition, Digest, Digests, Entry};
use super::policy::Policy;

/// How much of a policy an object speaks for. It follows from the spec alone.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Reach {
    /// Only the grants that it declares, which others may declare too.
    SomeGrants,
    AllGrants,
    /// All grants, and all audit configs.
    Everything,
    /// The audit config of this service.
    Audit(String),
}

impl Reach {
    pub fn of(role: PolicyRole, spec: &Value) -> Self {
        match role {
            PolicyRole::Member | PolicyRole::Partial => Self::SomeGrants,
            PolicyRole::Whole if spec["auditConfigs"].is_null() => Self::AllGrants,
            PolicyRole::Whole => Self::Everything,
            PolicyRole::Audit => Self::Audit(spec["service"].as_str().unwrap_or_default().to_owned()),
        }
    }

    /// Whether such an entry must go unless it is declared.
    pub fn owns(&self, entry: &Entry) -> bool {
        match (self, entry) {
            (Self::Everything, _) | (Self::AllGrants, Entry::Grant { .. }) => true,
            (Self::Audit(own), Entry::Audit { service, .. }) => own == service,
            _ => false,
        }
    }

    /// Whether one of two objects could undo the other's work.
    pub fn overlaps(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Everything, _) | (_, Self::Everything) => true,
            (Self::Audit(one), Self::Audit(other)) => one == other,
            (Self::Audit(_), _) | (_, Self::Audit(_)) | (Self::SomeGrants, Self::SomeGrants) => false,
            _ => true,
        }
    }
}

const LOG_TYPES: [&str; 4] = ["LOG_TYPE_UNSPECIFIED", "ADMIN_READ", "DATA_READ", "DATA_WRITE"];

#[derive(Clone, Debug)]
pub struct Declaration {
    pub reach: Reach,
    pub entries: BTreeMap<Digest, Entry>,
}

impl Declaration {
    /// `spec` has been checked, and has a `member` for each `memberFrom`.
    pub fn of(role: PolicyRole, spec: &Value) -> Self {
        let entries = match role {
            PolicyRole::Member => grants(spec, [&spec["member"]]),
            PolicyRole::Partial => Self::bindings(&spec["bindings"]),
            PolicyRole::Whole => Self::bindings(&spec["bindings"])
                .into_iter()
                .chain(items(&spec["auditConfigs"]).flat_map(audits))
                .collect(),
            PolicyRole::Audit => audits(spec),
        };
        Self { reach: Reach::of(role, spec), entries: entries.into_iter().map(|it| (it.digest(), it)).collect() }
    }

    /// The grants in a list of bindings, whose members are strings or have one in `member`.
    pub fn bindings(bindings: &Value) -> Vec<Entry> {
        let members = |binding| items(binding).map(|member| member.get("member").unwrap_or(member));
        items(bindings).flat_map(|binding| grants(binding, members(&binding["members"]))).collect()
    }

    pub fn digests(&self) -> Digests {
        self.entries.keys().cloned().collect()
    }

    /// Whether it is for one service's audit config, and what the object has `held` is another's.
    pub fn has_changed_service(&self, held: &Digests) -> bool {
        let Reach::Audit(service) = &self.reach else { return false };
        let log = |log_type: &str| Entry::Audit { service: service.clone(), log_type: log_type.into(), exempted: None };
        !held.is_empty() && !LOG_TYPES.into_iter().any(|log_type| held.contains(&log(log_type).digest()))
    }

    /// What the policy lacks. A member that was deleted still stands for an entry that the object has `held`. For a
    /// new one it does not, since the account may have been made again.
    pub fn missing<'a>(&'a self, policy: &'a Policy, held: &'a Digests) -> impl Iterator<Item = &'a Entry> {
        let is_missing = |digest, entry: &Entry| match policy.entries.get(digest) {
            _ if entry.is_of_deleted_member() => false,
            Some(present) => present.is_of_deleted_member() && !held.contains(digest),
            None => true,
        };
        self.entries.iter().filter(move |(digest, entry)| is_missing(*digest, entry)).map(|(_, entry)| entry)
    }

    /// What the policy has and must not: what the object has `held` or owns, and does not declare.
    pub fn surplus<'a>(&self, policy: &'a Policy, held: &Digests) -> Vec<(&'a Digest, &'a Entry)> {
        let mut surplus: Vec<_> = match self.reach {
            Reach::SomeGrants => held.iter().filter_map(|digest| policy.entries.get_key_value(digest)).collect(),
            _ => policy.entries.iter().filter(|(digest, it)| held.contains(*digest) || self.reach.owns(it)).collect(),
        };
        surplus.retain(|(digest, _)| !self.entries.contains_key(*digest));
        surplus
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn grants<'a>(binding: &Value, members: impl IntoIterator<Item = &'a Value>) -> Vec<Entry> {
    let role = text(&binding["role"]);
    let condition = Some(&binding["condition"]).filter(|given| !given.is_null()).map(|given| Condition {
        title: text(&given["title"]),
        description: text(&given["description"]),
        expression: text(&given["expression"]),
    });
    let grant = |member| Entry::Grant { role: role.clone(), condition: condition.clone(), member: text(member) };
    members.into_iter().map(grant).collect()
}

fn audits(config: &Value) -> Vec<Entry> {
    let of_log = |log: &Value| {
        let exempted = items(&log["exemptedMembers"]).map(|member| Some(text(member))).chain([None]);
        let entry =
            |exempted| Entry::Audit { service: text(&config["service"]), log_type: text(&log["logType"]), exempted };
        exempted.map(entry).collect::<Vec<_>>()
    };
    items(&config["auditLogConfigs"]).flat_map(of_log).collect()
}
