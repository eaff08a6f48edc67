//! What Kubernetes calls a kind.

use std::collections::HashMap;

use krmgen_definition::Target;

use super::Draft;
use crate::config::KindConfig;
use crate::diagnostic::Diagnostics;
use crate::naming;
use crate::targets::{Candidate, EXTERNAL_REF, Targets};

pub fn name_the_crd(draft: &mut Draft<'_>, _: &Targets) {
    let (crd, domain) = (draft.settings.crd.clone(), &draft.project.project.domain);
    let kind = &draft.config.kind;
    let singular = kind.to_lowercase();
    let plural = crd.plural.unwrap_or_else(|| naming::plural(&singular));
    let version = crd.version.unwrap_or_else(|| "v1alpha1".to_owned());
    let group = match crd.group.unwrap_or_else(|| draft.config.service.replace('_', "-")) {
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
    for column in crd.printer_columns.iter().filter(|column| !column.json_path.starts_with('.')) {
        let cause = format!("`{}` is not a JSONPath", column.json_path);
        draft.fail(&["crd", "printerColumns"], cause, "start it with a dot, as in .spec.author");
    }
    draft.kind.short_names = short_names;
    let definition = &mut draft.kind.definition;
    (definition.kind, definition.domain) = (kind.clone(), domain.clone());
    (definition.group, definition.version, definition.plural) = (group, version, plural);
    definition.cluster_scoped = crd.cluster_scoped;
}

pub fn as_unknown_target(config: &KindConfig) -> Candidate {
    Candidate { target: Target { kind: config.kind.clone(), ..Target::default() }, ..Candidate::default() }
}

pub fn as_target(draft: &Draft<'_>) -> Candidate {
    let definition = &draft.kind.definition;
    let legacy = draft.settings.identity.legacy_status_field.iter().map(|field| format!("status.{field}"));
    Candidate {
        target: Target {
            kind: definition.kind.clone(),
            group: definition.group.clone(),
            version: definition.version.clone(),
            plural: definition.plural.clone(),
            cluster_scoped: definition.cluster_scoped,
            value_from: std::iter::once(EXTERNAL_REF.to_owned()).chain(legacy).collect(),
        },
        service: Some(draft.config.service.clone()),
        resource_type: draft.resource.annotation.resource_type.clone(),
        patterns: draft.resource.patterns.clone(),
        ..Candidate::default()
    }
}

/// References, fixtures and commands name a kind without its group, so no two may share a name.
pub fn check_distinct(drafts: &[Draft<'_>], errors: &mut Diagnostics) {
    let mut seen = HashMap::new();
    for draft in drafts {
        let definition = &draft.kind.definition;
        let names = [definition.kind.to_lowercase(), format!("{}.{}", definition.plural, definition.group)];
        if let Some(other) = names.into_iter().find_map(|name| seen.insert(name, draft.config.folder())) {
            let cause = format!("the kind in {other} has the same name or plural as `{}`", definition.kind);
            errors.push(draft.place(&["kind"]).says(cause, "rename one of them"));
        }
    }
}
