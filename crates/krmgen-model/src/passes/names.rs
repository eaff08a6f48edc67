//! What Kubernetes calls a kind.

use std::collections::HashMap;

use krmgen_definition::Target;

use super::Draft;
use crate::config::KindConfig;
use crate::diagnostic::{Diagnostics, suggest};
use crate::naming;
use crate::targets::{Candidate, EXTERNAL_REF, Targets};

pub fn name_the_crd(draft: &mut Draft<'_>, _: &Targets) {
    let (crd, domain) = (draft.settings.crd.clone(), &draft.project.project.domain);
    let kind = &draft.config.kind;
    let singular = kind.to_lowercase();
    let plural = crd.plural.unwrap_or_else(|| naming::plural(&singular));
    let version = crd.version.unwrap_or_else(|| "v1alpha1".to_owned());
    let usual = || if draft.config.is_standalone() { domain.clone() } else { draft.config.service.replace('_', "-") };
    let group = match crd.group.unwrap_or_else(usual) {
        group if group.contains('.') || group.is_empty() => group,
        word => format!("{word}.{domain}"),
    };
    let expand = |name: &String| name.replace("{singular}", &singular).replace("{plural}", &plural);
    let short_names: Vec<_> = crd.short_names.iter().map(expand).collect();

    if !naming::is_kind(kind) {
        let remedy = "use up to 59 letters and digits, starting with a capital, such as LibraryBook";
        draft.fail(&["kind"], format!("`{kind}` is not a name for a kind"), remedy);
    }
    if !naming::is_domain(&group) {
        draft.fail(&["crd", "group"], format!("`{group}` is not an API group"), "use a lower-case DNS name");
    }
    for (key, names) in [
        ("plural", std::slice::from_ref(&plural)),
        ("version", std::slice::from_ref(&version)),
        ("otherVersions", &crd.other_versions),
        ("shortNames", &short_names),
        ("categories", &crd.categories),
    ] {
        for name in names.iter().filter(|name| !naming::is_dns_label(name) && naming::is_kind(kind)) {
            let remedy = "use up to 63 lower-case letters, digits and `-`, starting with a letter";
            draft.fail(&["crd", key], format!("`{name}` is not valid in `crd.{key}`"), remedy);
        }
    }
    if crd.other_versions.contains(&version) {
        draft.fail(&["crd", "otherVersions"], format!("`{version}` is the stored version"), "remove it from this list");
    }
    for (index, name) in crd.other_versions.iter().enumerate() {
        if crd.other_versions[..index].contains(name) {
            draft.fail(&["crd", "otherVersions"], format!("`{name}` is listed twice"), "remove one of them");
        }
    }
    let served = || crd.other_versions.iter().chain([&version]);
    for (name, warning) in &crd.deprecated_versions {
        let keys = ["crd", "deprecatedVersions", name];
        if !served().any(|served| served == name) {
            draft.fail(&keys, format!("`{name}` is not a served version"), suggest(name, served()));
        } else if !(1..=256).contains(&warning.len()) || warning.contains(char::is_control) {
            draft.fail(&keys, "the API server would not take this warning", "write one line of 1 to 256 bytes");
        }
    }
    draft.kind.short_names = short_names;
    let definition = &mut draft.kind.definition;
    (definition.kind, definition.domain) = (kind.clone(), domain.clone());
    definition.config_connector = draft.project.project.config_connector;
    (definition.group, definition.version, definition.plural) = (group, version, plural);
    definition.cluster_scoped = crd.cluster_scoped;
}

pub fn as_unknown_target(config: &KindConfig) -> Candidate {
    Candidate { target: Target { kind: config.kind.clone(), ..Target::default() }, ..Candidate::default() }
}

pub fn as_target(draft: &Draft<'_>) -> Candidate {
    let definition = &draft.kind.definition;
    let legacy = draft.settings.identity.legacy_status_field.iter().map(|field| format!("status.{field}"));
    let candidate = Candidate {
        target: Target {
            kind: definition.kind.clone(),
            group: definition.group.clone(),
            version: definition.version.clone(),
            plural: definition.plural.clone(),
            cluster_scoped: definition.cluster_scoped,
            value_from: std::iter::once(EXTERNAL_REF.to_owned()).chain(legacy).collect(),
        },
        ..Candidate::default()
    };
    // Nothing says that a standalone kind's objects hold a resource name, so only an explicit `ref` means it.
    if draft.config.is_standalone() {
        return candidate;
    }
    Candidate {
        service: Some(draft.config.service.clone()),
        resource_type: draft.resource.annotation.resource_type.clone(),
        patterns: draft.resource.patterns.clone(),
        ..candidate
    }
}

/// References, fixtures and commands name a kind without its group, so no two may share a name.
pub fn check_distinct(drafts: &[super::Staged<'_, super::Named>], errors: &mut Diagnostics) {
    let mut seen = HashMap::new();
    for draft in drafts {
        let definition = &draft.kind.definition;
        let names = [definition.kind.to_lowercase(), format!("{}.{}", definition.plural, definition.group)];
        let Some(other) = names.into_iter().find_map(|name| seen.insert(name, draft)) else { continue };
        let (theirs, other) = (&other.kind.definition, other.config.folder());
        if (&theirs.kind, &theirs.group) == (&definition.kind, &definition.group)
            && theirs.version != definition.version
        {
            let cause = format!(
                "{} here and {} in {other} would be versions of `{}` with schemas of their own, which needs a conversion webhook",
                definition.version, theirs.version, definition.kind
            );
            let remedy = "keep one of them, and serve its schema under both names with `crd.otherVersions`";
            errors.push(draft.place(&["crd", "version"]).says(cause, remedy));
        } else {
            let cause = format!("the kind in {other} has the same name or plural as `{}`", definition.kind);
            errors.push(draft.place(&["kind"]).says(cause, "rename one of them"));
        }
    }
}
