//! The IAM policies, as proto JSON. They are stored as a service would spell them, which is not as they were sent.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use prost_reflect::{DeserializeOptions, DynamicMessage};
use serde_json::{Value, json};
use tonic::Status;

use super::PolicyRequest;
use crate::cloud::Cloud;
use crate::request::invalid;
use crate::response::Response;
use crate::stable;

const WITH_CONDITIONS: u32 = 3;

#[derive(Default)]
pub struct Policies {
    /// By the target's name and kind, each with its revision.
    stored: BTreeMap<(String, String), (Value, u64)>,
    /// The resources that the mock has made. Any other target is taken to exist somewhere else.
    made: BTreeSet<(String, String)>,
    pub missing_members: BTreeSet<String>,
}

impl Policies {
    /// A resource that is made again has an empty policy. Before its first create it was taken to exist, and what was
    /// granted then stays.
    pub fn created(&mut self, kind: &str, name: &str) {
        let key = (name.to_owned(), kind.to_owned());
        if let Some((policy, revision)) = self.stored.get_mut(&key).filter(|_| self.made.contains(&key)) {
            (*policy, *revision) = (json!({}), *revision + 1);
        }
        self.made.insert(key);
    }

    /// Those that say anything, by the name of their target.
    pub fn all(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.stored.iter().map(|((name, _), (policy, _))| (name, policy)).filter(|(_, policy)| **policy != json!({}))
    }

    pub fn edit(&mut self, kind: &str, name: &str, change: impl FnOnce(&mut Value)) {
        let (policy, revision) = self.stored.entry((name.to_owned(), kind.to_owned())).or_insert((json!({}), 0));
        change(policy);
        (*policy, *revision) = (respelt(policy), *revision + 1);
    }

    /// The name of the resource that a request gives only the id of.
    pub fn complete(&self, request: &mut PolicyRequest) {
        let has_id = |name: &str| name.rsplit('/').next() == Some(&request.target);
        let mut made = self.made.iter().filter(|_| !request.target.contains('/'));
        if let Some((name, _)) = made.find(|(name, kind)| *kind == request.handler.kind && has_id(name)) {
            request.target.clone_from(name);
        }
    }

    pub fn perform(&mut self, request: &PolicyRequest, cloud: &Cloud) -> Result<Response, Status> {
        let key = (request.target.clone(), request.handler.kind.clone());
        match cloud.store.named(&request.target).filter(|_| self.made.contains(&key)) {
            Some(entry) if entry.is_tombstone() => {
                return Err(Status::permission_denied(format!("no access to {}", key.0)));
            }
            None if self.made.contains(&key) => return Err(Status::not_found(format!("{} was not found", key.0))),
            _ => {}
        }
        if request.handler.writes() {
            let new = self.accept(request, &key)?;
            self.edit(&key.1, &key.0, |policy| *policy = new);
        }
        let (mut policy, revision) = self.stored.get(&key).cloned().unwrap_or((json!({}), 0));
        let shows_conditions = request.handler.writes() || request.version >= WITH_CONDITIONS;
        if !shows_conditions {
            hide_conditions(&mut policy);
        }
        policy["version"] = if has_conditions(&policy) { WITH_CONDITIONS } else { 1 }.into();
        policy["etag"] = etag(revision).into();
        let options = DeserializeOptions::new().deny_unknown_fields(false);
        let reply = DynamicMessage::deserialize_with_options(request.handler.descriptor.output(), policy, &options);
        reply
            .map(Response::Message)
            .map_err(|error| Status::internal(format!("the policy of {} is damaged: {error}", key.0)))
    }

    /// The policy as a write leaves it.
    fn accept(&self, request: &PolicyRequest, key: &(String, String)) -> Result<Value, Status> {
        let (old, revision) = self.stored.get(key).cloned().unwrap_or((json!({}), 0));
        let mut new = request.policy.clone();
        if new["etag"].as_str().is_some_and(|sent| sent != etag(revision)) {
            return Err(Status::aborted(format!("the policy of {} has changed; read it again", key.0)));
        }
        if (has_conditions(&old) || has_conditions(&new)) && new["version"] != WITH_CONDITIONS {
            return Err(invalid(&["policy.version"], "it must be 3 where there are conditions"));
        }
        let known: BTreeSet<_> = members(&old).collect();
        for member in members(&new).filter(|member| !known.contains(member)) {
            if !member.contains(':') && !["allUsers", "allAuthenticatedUsers"].contains(&member) {
                return Err(invalid(&["policy.bindings"], "a member is of no known type"));
            } else if member.starts_with("deleted:") || self.missing_members.contains(member) {
                return Err(Status::invalid_argument(format!("{member} does not exist.")));
            }
        }
        let takes_mask = request.handler.descriptor.input().get_field_by_name("update_mask").is_some();
        for (path, name, by_default) in [("bindings", "bindings", true), ("audit_configs", "auditConfigs", !takes_mask)]
        {
            if !(request.mask.iter().any(|masked| masked == path) || request.mask.is_empty() && by_default) {
                new[name] = old[name].clone();
            }
        }
        Ok(new)
    }
}

fn etag(revision: u64) -> String {
    BASE64_STANDARD.encode(format!("p{revision:05}"))
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn members(policy: &Value) -> impl Iterator<Item = &str> {
    items(&policy["bindings"]).flat_map(|binding| items(&binding["members"])).filter_map(Value::as_str)
}

fn has_conditions(policy: &Value) -> bool {
    items(&policy["bindings"]).any(|binding| !binding["condition"].is_null())
}

/// A client that does not ask for them sees a made-up role in place of each.
fn hide_conditions(policy: &mut Value) {
    for binding in policy.get_mut("bindings").and_then(Value::as_array_mut).into_iter().flatten() {
        if let Some(condition) = binding.as_object_mut().and_then(|binding| binding.remove("condition")) {
            let role = binding["role"].as_str().unwrap_or_default();
            binding["role"] = format!("{role}_withcond_{}", stable::number(&[&condition.to_string()])).into();
        }
    }
}

/// One binding for each role and condition, in order, with addresses in lower case and nothing that is empty.
fn respelt(policy: &Value) -> Value {
    let mut merged = BTreeMap::<_, (Value, BTreeSet<_>)>::new();
    for binding in items(&policy["bindings"]) {
        let key = (binding["role"].to_string(), binding["condition"].to_string());
        let spell = |member: &str| match member.split_once(':') {
            Some((sort @ ("user" | "group" | "serviceAccount" | "domain"), rest)) => {
                format!("{sort}:{}", rest.to_lowercase())
            }
            _ => member.to_owned(),
        };
        let members = items(&binding["members"]).filter_map(Value::as_str).map(spell);
        merged.entry(key).or_insert_with(|| (binding.clone(), BTreeSet::new())).1.extend(members);
    }
    let bindings = merged.into_values().filter(|(_, members)| !members.is_empty()).map(|(mut binding, members)| {
        binding["members"] = members.into_iter().collect();
        binding
    });
    let mut fields = policy.as_object().cloned().unwrap_or_default();
    fields.insert("bindings".to_owned(), bindings.collect());
    fields
        .retain(|name, value| !["etag", "version"].contains(&name.as_str()) && !value.is_null() && *value != json!([]));
    fields.into()
}
