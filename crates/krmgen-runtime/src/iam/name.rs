//! What an object calls its policy. The target's kind is in the name, since two services may use one name.

use krmgen_definition::{Identity, Input, PolicyRules, PolicyTarget};
use krmgen_kind::{NameError, ResourceName};

/// Such as `shelves/sf/iamPolicy/LibraryShelf`.
pub fn policy_name(identity: &Identity, kind: &str, target: &ResourceName) -> Result<ResourceName, NameError> {
    identity.parse(&format!("{target}/{}/{kind}", PolicyRules::COLLECTION))
}

/// None if the name is not that of a policy which this manager knows how to reach.
pub fn target_of<'a>(rules: &'a PolicyRules, name: &str) -> Option<(&'a PolicyTarget, ResourceName)> {
    let (rest, kind) = name.rsplit_once('/')?;
    let (target, name) = (rules.targets.get(kind)?, rest.strip_suffix(PolicyRules::COLLECTION)?.strip_suffix('/')?);
    Some((target, target.policy.identity.parse(name).ok()?))
}

/// The same for all names of one policy. A part of the name that the service is never told does not count.
pub fn policy_key(rules: &PolicyRules, name: &str) -> String {
    let Some((target, resource)) = target_of(rules, name) else { return name.to_owned() };
    let sent = target.policy.methods.get.request.values().filter_map(|input| match input {
        Input::Name => Some(resource.as_str()),
        Input::Id => Some(resource.id()),
        Input::Variable(variable) => resource.get(variable),
        _ => None,
    });
    name.rsplit('/').take(1).chain(sent).collect::<Vec<_>>().join(" ")
}
