//! Reads and edits a policy message by its field names, which every API's own `Policy` shares.

use std::collections::BTreeMap;

use prost_reflect::{DynamicMessage, ReflectMessage, Value};
use serde_json::{Value as Json, json};

use super::entry::{Condition, Digest, Digests, Entry};
use crate::message;

pub const BINDINGS: &str = "bindings";
pub const AUDIT_CONFIGS: &str = "audit_configs";
const LOG_CONFIGS: &str = "audit_log_configs";

/// The entries of a policy. Of several spellings of one, it has that of a member which exists.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    pub entries: BTreeMap<Digest, Entry>,
}

impl Policy {
    pub fn of(policy: &DynamicMessage) -> Self {
        let mut all = Vec::new();
        for binding in messages(policy, BINDINGS) {
            all.extend(strings(&binding, "members").iter().map(|member| grant(&binding, member)));
        }
        for config in messages(policy, AUDIT_CONFIGS) {
            for log in messages(&config, LOG_CONFIGS) {
                let exempted = strings(&log, "exempted_members");
                let members = exempted.iter().map(|member| Some(member.as_str())).chain([None]);
                all.extend(members.map(|member| audit(&config, &log, member)));
            }
        }
        all.sort_by_key(|entry| !entry.is_of_deleted_member());
        Self { entries: all.into_iter().map(|entry| (entry.digest(), entry)).collect() }
    }

    pub fn has_conditions(&self) -> bool {
        self.entries.values().any(|entry| matches!(entry, Entry::Grant { condition: Some(_), .. }))
    }

    /// The grants that `keep` picks, as the JSON of bindings.
    pub fn bindings(&self, keep: impl Fn(&Digest) -> bool) -> Json {
        let mut grouped = BTreeMap::<_, Vec<_>>::new();
        for (_, entry) in self.entries.iter().filter(|(digest, _)| keep(digest)) {
            if let Entry::Grant { role, condition, member } = entry {
                grouped.entry((role, condition)).or_default().push(member);
            }
        }
        let binding = |((role, condition), mut members): (_, Vec<_>)| {
            members.sort();
            json!({"role": role, "members": members, "condition": condition})
        };
        grouped.into_iter().map(binding).collect()
    }
}

fn messages(holder: &DynamicMessage, field: &str) -> Vec<DynamicMessage> {
    let list = holder.get_field_by_name(field);
    list.as_deref().and_then(Value::as_list).into_iter().flatten().filter_map(Value::as_message).cloned().collect()
}

fn strings(holder: &DynamicMessage, field: &str) -> Vec<String> {
    let list = holder.get_field_by_name(field);
    list.as_deref().and_then(Value::as_list).into_iter().flatten().filter_map(Value::as_str).map(Into::into).collect()
}

fn text(holder: &DynamicMessage, path: &str) -> String {
    message::text(holder, path).unwrap_or_default()
}

fn condition_of(binding: &DynamicMessage) -> Option<Condition> {
    binding.has_field_by_name("condition").then(|| Condition {
        title: text(binding, "condition.title"),
        description: text(binding, "condition.description"),
        expression: text(binding, "condition.expression"),
    })
}

fn grant(binding: &DynamicMessage, member: &str) -> Entry {
    Entry::Grant { role: text(binding, "role"), condition: condition_of(binding), member: member.to_owned() }
}

fn audit(config: &DynamicMessage, log: &DynamicMessage, exempted: Option<&str>) -> Entry {
    Entry::Audit {
        service: text(config, "service"),
        log_type: text(log, "log_type"),
        exempted: exempted.map(Into::into),
    }
}

/// Takes out every spelling of these entries, and whatever that leaves empty.
pub fn remove(policy: &mut DynamicMessage, digests: &Digests) {
    let stays = |entry: Entry| !digests.contains(&entry.digest());
    retain(policy, BINDINGS, |binding| {
        let (before, was_empty) = (binding.clone(), !binding.has_field_by_name("members"));
        retain_strings(binding, "members", |member| stays(grant(&before, member))) || was_empty
    });
    retain(policy, AUDIT_CONFIGS, |config| {
        let (before, was_empty) = (config.clone(), !config.has_field_by_name(LOG_CONFIGS));
        let has_any = retain(config, LOG_CONFIGS, |log| {
            let whole = log.clone();
            retain_strings(log, "exempted_members", |member| stays(audit(&before, &whole, Some(member))));
            stays(audit(&before, &whole, None))
        });
        has_any || was_empty
    });
}

fn list<'a>(holder: &'a mut DynamicMessage, field: &str) -> Option<&'a mut Vec<Value>> {
    holder.get_field_by_name_mut(field)?.as_list_mut()
}

/// Returns whether any is left.
fn retain(holder: &mut DynamicMessage, field: &str, mut keep: impl FnMut(&mut DynamicMessage) -> bool) -> bool {
    list(holder, field).is_some_and(|items| {
        items.retain_mut(|item| item.as_message_mut().is_none_or(&mut keep));
        !items.is_empty()
    })
}

fn retain_strings(holder: &mut DynamicMessage, field: &str, keep: impl Fn(&str) -> bool) -> bool {
    list(holder, field).is_some_and(|items| {
        items.retain(|item| item.as_str().is_none_or(&keep));
        !items.is_empty()
    })
}

/// False if the type of `policy` has no place for the entry, such as for its condition.
pub fn can_hold(policy: &DynamicMessage, entry: &Entry) -> bool {
    add(&mut DynamicMessage::new(policy.descriptor()), entry).is_some()
}

/// None unless the policy [`can_hold`] the entry.
pub fn add(policy: &mut DynamicMessage, entry: &Entry) -> Option<()> {
    match entry {
        Entry::Grant { role, condition, member } => {
            let is_it =
                |binding: &DynamicMessage| text(binding, "role") == *role && condition_of(binding) == *condition;
            let mut new = json!({"role": role});
            if let Some(condition) = condition {
                new["condition"] = json!(condition);
            }
            list(element(policy, BINDINGS, is_it, new)?, "members")?.push(Value::String(member.clone()));
        }
        Entry::Audit { service, log_type, exempted } => {
            let log = json!({"log_type": log_type});
            let new = json!({"service": service, LOG_CONFIGS: [log]});
            let config = element(policy, AUDIT_CONFIGS, |config| text(config, "service") == *service, new)?;
            let log = element(config, LOG_CONFIGS, |log| text(log, "log_type") == *log_type, log)?;
            if let Some(member) = exempted {
                list(log, "exempted_members")?.push(Value::String(member.clone()));
            }
        }
    }
    Some(())
}

/// The element of a list that `is_it` picks, else one made from `new`.
fn element<'a>(
    holder: &'a mut DynamicMessage,
    field: &str,
    is_it: impl Fn(&DynamicMessage) -> bool,
    new: Json,
) -> Option<&'a mut DynamicMessage> {
    let descriptor = holder.descriptor().get_field_by_name(field)?.kind().as_message()?.clone();
    let items = list(holder, field)?;
    let found = items.iter().position(|item| item.as_message().is_some_and(&is_it));
    if found.is_none() {
        items.push(Value::Message(DynamicMessage::deserialize(descriptor, new).ok()?));
    }
    let index = found.unwrap_or(items.len() - 1);
    items[index].as_message_mut()
}
