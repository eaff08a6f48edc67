//! Changes to a policy. Each is laid over the newest read, so it can be sent with others, and again after a conflict.

use prost_reflect::DynamicMessage;

use super::declarations::Others;
use super::entry::{Digests, Entry};
use super::policy::{self, AUDIT_CONFIGS, BINDINGS, Policy};
use crate::message;

/// A service refuses to write or drop a condition under a lower version.
const WITH_CONDITIONS: u8 = 3;

/// Entries that are added and removed together, or not at all.
#[derive(Clone, Default)]
pub struct Change {
    pub add: Vec<Entry>,
    pub remove: Digests,
    /// What these declare by the time of the write is not removed.
    pub sparing: Option<Others>,
}

impl Change {
    /// The entries of `policy` that this removes.
    pub fn revokes<'a>(&'a self, policy: &'a Policy) -> impl Iterator<Item = &'a Entry> {
        let is_spared = |digest| self.sparing.as_ref().is_some_and(|others| others.declarer(digest).is_some());
        self.remove.iter().filter_map(move |digest| policy.entries.get(digest).filter(|_| !is_spared(digest)))
    }
}

/// A document to write, and its mask.
pub type Rewrite = (DynamicMessage, Vec<String>);

/// The policy to write, or None if it would be as it is. Fails with the index of a change that has an
/// entry for which this API's policies have no place.
pub fn apply(
    (read, entries): (&DynamicMessage, &Policy),
    changes: &[&Change],
) -> Result<Option<Rewrite>, (usize, Entry)> {
    let removed: Digests = changes.iter().flat_map(|change| change.revokes(entries)).map(Entry::digest).collect();
    let mut touched: Vec<_> = removed.iter().filter_map(|digest| entries.entries.get(digest)).collect();
    let mut body = read.clone();
    if !removed.is_empty() {
        policy::remove(&mut body, &removed);
    }
    let mut added = Digests::new();
    for (index, change) in changes.iter().enumerate() {
        for entry in &change.add {
            let digest = entry.digest();
            let is_live = entries.entries.get(&digest).is_some_and(|present| !present.is_of_deleted_member());
            if (!is_live || removed.contains(&digest)) && added.insert(digest) {
                policy::add(&mut body, entry).ok_or_else(|| (index, entry.clone()))?;
                touched.push(entry);
            }
        }
    }
    if entries.has_conditions() || touched.iter().any(|it| matches!(it, Entry::Grant { condition: Some(_), .. })) {
        message::set_json(&mut body, "version", WITH_CONDITIONS.into());
    }
    // With no mask, a service takes the bindings and keeps its audit configs.
    let audits = touched.iter().any(|entry| matches!(entry, Entry::Audit { .. }));
    let mask = if audits { [BINDINGS, "etag", AUDIT_CONFIGS].map(String::from).into() } else { Vec::new() };
    Ok((!touched.is_empty()).then_some((body, mask)))
}
