//! The `--match-crd` of `krmgen add`.

use std::path::Path;

use krmgen_codegen::config_schemas::with_modeline;
use krmgen_codegen::{Files, crd};
use krmgen_lock::Outline;
use krmgen_model::config::UserFiles;
use krmgen_model::matching::Matcher;
use krmgen_model::proposal::Proposal;
use krmgen_model::protos::Protos;
use krmgen_model::{Diagnostic, Diagnostics, Model, Place};
use serde_json::Value;

/// A CRD that a kind is to be a superset of.
pub struct ForeignCrd {
    place: Place,
    crd: Value,
    outline: Outline,
}

impl ForeignCrd {
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let place = Place::file(path.display().to_string());
        let refuse = |line, cause: String| {
            Place { line, ..place.clone() }.says(cause, "give a YAML or JSON file with one CustomResourceDefinition")
        };
        let documents = std::fs::File::open(path).map_err(Into::into).and_then(krmgen_yaml::read);
        let documents = documents.map_err(|error| refuse(error.line(), error.to_string()))?;
        let [document] = documents.as_slice() else {
            return Err(refuse(None, format!("holds {} documents", documents.len())));
        };
        let outline =
            Outline::of_crd(&document.value).map_err(|error| refuse(Some(document.line("")), error.to_string()))?;
        Ok(Self { crd: document.value.clone(), outline, place })
    }

    pub fn kind(&self) -> &str {
        &self.outline.kind
    }
}

/// Infers the `resource.yaml` of each kind, and tells the user of every guess.
pub fn resource_files(
    crds: &[ForeignCrd],
    kinds: &[Proposal],
    files: &UserFiles,
    protos: &Protos,
) -> Result<Files, Diagnostics> {
    let (mut written, mut errors) = (Files::new(), Diagnostics::default());
    if crds.is_empty() {
        return Ok(written);
    }
    let matcher = Matcher::new(files, protos)?;
    for (foreign, proposal) in crds.iter().zip(kinds) {
        if let Some(matched) = errors.keep(matcher.match_crd(proposal, &foreign.crd, &foreign.place)) {
            for note in &matched.notes {
                eprintln!("note: {}: {note}", proposal.kind);
            }
            let path = format!("{}/resource.yaml", proposal.folder());
            written.insert(path.clone(), with_modeline(&path, &matched.resource_yaml).into());
        }
    }
    errors.or(written)
}

/// Fails if an object that one of `crds` takes could be refused by its kind's CRD.
pub fn check_supersets(crds: &[ForeignCrd], model: &Model) -> Result<(), Diagnostics> {
    let mut errors = Diagnostics::default();
    for foreign in crds {
        let kinds = model.kinds.iter().filter(|kind| kind.definition.kind == foreign.kind());
        for ours in kinds.filter_map(|kind| Outline::of_crd(&crd::render(kind, false)).ok()) {
            for change in krmgen_lock::diff(&foreign.outline, &ours).iter().filter(|change| change.breaking) {
                let remedy = "pass --accept-breaking to add the kind anyway, and settle this in its resource.yaml";
                errors.push(foreign.place.clone().says(format!("the CRD cannot be matched: {change}"), remedy));
            }
        }
    }
    errors.or(())
}
