//! The manifests of one input, sorted into those that can be planned and those that cannot.

use std::collections::HashMap;
use std::sync::Arc;

use krmgen_kind::FieldError;

use super::change::{Change, Verdict};
use super::manifest::Manifest;
use super::objects::Objects;
use super::prediction::Findings;
use crate::catalog::{Catalog, LoadedKind};
use crate::cli::error::Error;
use crate::config_connector::ContextKinds;
use crate::k8s::{Object, ObjectKey};
use crate::plan::{Blocked, Checked, Stated, object_name};

pub struct Entry<'a> {
    pub manifest: &'a Manifest,
    /// None for one that is not planned. Its change then says why.
    pub subject: Option<Subject>,
    pub change: Change,
    pub found: Findings,
    /// Whether it has been found to lie under a resource that the plan creates.
    pub is_fresh: bool,
}

pub struct Subject {
    pub kind: Arc<LoadedKind>,
    pub key: ObjectKey,
    /// As it would be in the cluster.
    pub object: Object,
    pub dependencies: Vec<ObjectKey>,
}

impl Entry<'_> {
    pub fn block(&mut self, blocked: Blocked) {
        let located = |mistake: &FieldError| self.manifest.at(&mistake.path, mistake);
        let mistakes: Vec<_> = blocked.mistakes.iter().map(located).collect();
        self.change.block(if mistakes.is_empty() { blocked.message } else { mistakes.join("\n") });
        self.change.diff = blocked.immutable;
    }
}

pub async fn entries<'a>(
    catalog: &Catalog,
    objects: &Objects<'_>,
    manifests: &'a [Manifest],
) -> Result<Vec<Entry<'a>>, Error> {
    let (project, mut all, mut last) = (catalog.project(), Vec::<Entry<'a>>::new(), HashMap::new());
    let contexts = ContextKinds::under(&project.domain);
    for manifest in manifests {
        let (name, namespace) = (manifest.object.name(), manifest.object.namespace());
        let change = Change::new(manifest.kind(), namespace, name);
        let mut entry = Entry { manifest, subject: None, change, found: Findings::default(), is_fresh: false };
        if let Some(kind) = catalog.load(manifest.group(), manifest.kind()).transpose()? {
            let key = objects.key(&kind, &manifest.object);
            entry.change.namespace.clone_from(&key.namespace);
            let names = [("metadata.name", Some(name)), ("metadata.namespace", key.namespace.as_deref())];
            let given = names.into_iter().filter(|(_, name)| name.is_some());
            let invalid: Vec<_> = given.filter_map(|(path, name)| object_name(name, path).err()).collect();
            if invalid.is_empty() {
                if let Some(earlier) = last.insert(key.clone(), all.len()) {
                    give_way(&mut all[earlier], manifest);
                }
                let object = objects.applied(manifest, &key).await?;
                entry.subject = Some(Subject { dependencies: dependencies(&kind, &object), kind, key, object });
            } else {
                entry.block(invalid.into());
            }
        } else if let Some(reason) = misspelling(catalog, manifest) {
            entry.change.block(reason);
        } else if project.has_group(manifest.group())
            && !(project.config_connector && manifest.group().ends_with(&contexts.context.group))
        {
            entry.change.unknown_kind = true;
            entry.change.reason =
                Some(manifest.at("kind", "this kind is not built in; --skip-unknown-kinds lets that pass"));
        }
        all.push(entry);
    }
    Ok(all)
}

fn dependencies(kind: &LoadedKind, object: &Object) -> Vec<ObjectKey> {
    let keys = Checked::new(kind, object).and_then(|checked| Ok(Stated::new(&checked)?.dependencies()));
    keys.unwrap_or_default().into_iter().collect()
}

/// Of two manifests of one object, the last is what the cluster would end up with.
fn give_way(earlier: &mut Entry<'_>, later: &Manifest) {
    let again = format!("it is declared again at {}", later.position("").unwrap_or_default());
    earlier.subject = None;
    if earlier.manifest.object.0 == later.object.0 {
        (earlier.change.action, earlier.change.reason) = (Verdict::Skipped, Some(again));
    } else {
        earlier.change.block(earlier.manifest.at("", format!("{again}; keep one, or pass a kustomization with -k")));
    }
}

/// Says so if no cluster could have the manifest's kind, where skipping it would hide a mistake. A kind that only
/// resembles one of ours may be another controller's.
fn misspelling(catalog: &Catalog, manifest: &Manifest) -> Option<String> {
    let (group, kind) = (manifest.group(), manifest.kind());
    let plain = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let wanted = (plain(kind), plain(group));
    let meant = catalog.names().find(|ours| plain(ours.kind) == wanted.0 && plain(ours.group) == wanted.1);
    let remedy = match meant {
        Some(ours) => format!("did you mean `{}` of `{}`?", ours.kind, ours.group),
        None if kind.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') => return None,
        None => "a kind has only ASCII letters, digits and hyphens".to_owned(),
    };
    Some(manifest.at("kind", format!("there is no kind {kind:?} of {group:?}; {remedy}")))
}
