//! `add --match-crd`: infers the smallest `resource.yaml` whose CRD takes all that an existing CRD takes.
//!
//! It goes by names, types and descriptions, and knows no API. Every guess, and every field that it cannot place, is noted.

mod descriptions;
mod fields;
mod fit;
mod foreign;
mod id_picker;
mod leftovers;
mod likeness;
mod mentions;
mod name_parts;
mod options;
mod reference_values;
mod referents;
mod remainder;
mod settings;
mod strangers;
mod text;

use std::collections::BTreeSet;

use fields::{Level, Pair, Pairing};
use foreign::{Node, Properties};
use serde_json::{Value, json};

use crate::config::{Config, ProjectConfig, UserFiles};
use crate::diagnostic::{Diagnostics, Place};
use crate::proposal::{Proposal, find_message};
use crate::protos::{Comments, Protos};
use crate::resource::{Resource, Unmanageable};
use crate::targets::Targets;
use crate::{Kind, passes};

/// Each round can uncover more: a field that steps aside leaves a gap, and a new object may require something.
const MOST_ROUNDS: usize = 6;

/// What matching gave.
pub struct Matched {
    pub resource_yaml: String,
    /// The guesses, and what could not be placed.
    pub notes: Vec<String>,
}

/// The settings so far, and what the kind is without them.
struct Draft<'a> {
    kind: &'a Kind,
    targets: &'a Targets,
    comments: &'a Comments,
    project: &'a ProjectConfig,
    /// The schema of the CRD's objects.
    root: &'a Value,
    config: Value,
    acronyms: Vec<String>,
    notes: Vec<String>,
}

/// Matches kinds of one project.
pub struct Matcher<'a> {
    files: &'a UserFiles,
    protos: &'a Protos,
    project: ProjectConfig,
    targets: Targets,
}

/// Whether a resource that has a CRD can be managed. The CRD shows that what can only be updated exists by itself.
pub fn check(resource: &Resource, comments: &Comments) -> Result<(), Unmanageable> {
    match resource.check(comments) {
        Err(Unmanageable::NoCreate) => Ok(()),
        verdict => verdict,
    }
}

impl<'a> Matcher<'a> {
    /// `files` must have a `resource.yaml` for every kind that is being added, so that they can refer to each other.
    pub fn new(files: &'a UserFiles, protos: &'a Protos) -> Result<Self, Diagnostics> {
        let config = Config::parse(files)?;
        Ok(Self { files, protos, targets: passes::targets(&config, protos)?, project: config.project })
    }

    fn build(&self, proposal: &Proposal, config: &Value) -> Result<Kind, Diagnostics> {
        let own = format!("{}/resource.yaml", proposal.folder());
        let mut files = self.files.clone();
        files.files.retain(|path, _| !path.ends_with("/resource.yaml"));
        files.files.insert(own.clone(), text::resource_yaml(config)?.into());
        let project = Config::parse(&files)?;
        let kind = project
            .kinds
            .first()
            .ok_or_else(|| Place::file(own).says("is not a kind's file", "choose another kind"))?;
        passes::run_one(&project, kind, self.protos, &self.targets)
    }

    /// `crd` must have a stored version. `place` is where it came from.
    pub fn match_crd(&self, proposal: &Proposal, crd: &Value, place: &Place) -> Result<Matched, Diagnostics> {
        if crd["spec"]["conversion"]["strategy"] == "Webhook" {
            let cause =
                "this CRD's versions are converted by a webhook, and krmgen serves one schema under all of them";
            return Err(place.clone().says(cause, "give a copy with one version and no `conversion`").into());
        }
        let stored = versions(crd).find(|version| version["storage"] == true).unwrap_or(&Value::Null);
        let root = &stored["schema"]["openAPIV3Schema"];
        let (spec, mut status) =
            (foreign::properties(&root["properties"]["spec"]), foreign::properties(&root["properties"]["status"]));
        status.retain(|name, _| !passes::RUNTIME_STATUS.contains(&name.as_str()));

        let resource = Resource::of(&find_message(&self.protos.pool, &proposal.message, place.clone())?);
        let (mut config, mut notes) = (json!({"kind": proposal.kind, "message": proposal.message}), Vec::new());
        if resource.check(&self.protos.comments) == Err(Unmanageable::NoCreate) {
            config["methods"]["create"] = false.into();
            notes.push("guessed that the resource exists by itself, since no method creates it".to_owned());
        }
        let (comments, mut kind) = (&self.protos.comments, self.build(proposal, &config)?);
        let only_one = || id_picker::only_one(&kind, comments, &mut notes);
        if let Some(patterns) = name_parts::collections(&kind, &spec).or_else(only_one) {
            config["identity"]["patterns"] = json!(patterns);
            kind = self.build(proposal, &config)?;
        }
        let (acronyms, targets, project) = (kind.config.settings.acronyms.clone(), &self.targets, &self.project);
        let mut draft = Draft { kind: &kind, targets, comments, project, root, config, acronyms, notes };
        draft.match_names(crd, stored);
        let (placed, wanted) = draft.match_fields(&spec, &status);
        if 3 * placed < wanted {
            let cause = format!(
                "this CRD does not fit {}: only {placed} of its {wanted} top-level fields are in it",
                proposal.message
            );
            return Err(place
                .clone()
                .says(cause, "check the message and its API version; `krmgen list` shows the others")
                .into());
        }
        for _ in 0..MOST_ROUNDS {
            let before = draft.config.clone();
            let built = self.build(proposal, &before)?;
            let optional = remainder::settle(&mut draft, &built.schema, &spec, &status);
            let requires_spec =
                root["required"].as_array().is_some_and(|names| names.iter().any(|name| name == "spec"));
            if optional.is_empty() && built.schema.requires_spec && !requires_spec {
                draft.config["crd"]["requireSpec"] = false.into();
            }
            if infers_more(&built, root) {
                draft.config["crd"]["inferValidation"] = false.into();
            }
            if !optional.is_empty() {
                let all: BTreeSet<_> = built.config.settings.crd.optional.iter().chain(&optional).collect();
                draft.config["crd"]["optional"] = json!(all);
            }
            if draft.config == before {
                break;
            }
        }
        self.match_columns(&mut draft, proposal, stored);
        Ok(Matched { resource_yaml: text::resource_yaml(&draft.config)?, notes: draft.notes })
    }

    /// Comes last, since a column must name a field.
    fn match_columns(&self, draft: &mut Draft<'_>, proposal: &Proposal, stored: &Value) {
        let standard =
            |column: &&Value| ["Age", "Ready", "Status", "Status Age"].iter().any(|name| column["name"] == *name);
        let mut kept = Vec::new();
        for column in stored["additionalPrinterColumns"].as_array().into_iter().flatten().filter(|c| !standard(c)) {
            kept.push(json!({"name": column["name"], "jsonPath": column["jsonPath"], "type": column["type"]}));
            let mut config = draft.config.clone();
            config["crd"]["printerColumns"] = json!(kept);
            if self.build(proposal, &config).is_ok() {
                draft.config = config;
            } else {
                kept.pop();
                draft.note(format!("left out the column {}: it does not fit the schema", column["name"]));
            }
        }
    }
}

/// Whether the kind's inferred checks could refuse what the CRD takes. Only a CRD with its very rules is known to
/// have the rest too.
fn infers_more(kind: &Kind, root: &Value) -> bool {
    let theirs = root["x-kubernetes-validations"].as_array().map(Vec::as_slice).unwrap_or_default();
    let mut ours = kind.schema.rules.iter();
    kind.config.settings.crd.infer_validation != Some(false)
        && (theirs.is_empty() || ours.any(|rule| !theirs.iter().any(|their| their["rule"] == rule.expression)))
}

fn versions(crd: &Value) -> impl Iterator<Item = &Value> {
    crd["spec"]["versions"].as_array().into_iter().flatten()
}

impl Draft<'_> {
    fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    fn ignore(&mut self, path: &str, node: &Node, reason: &str) {
        self.config["extraFields"][path] = json!({"ignored": reason});
        if node.sketch() != "string" {
            self.config["extraFields"][path]["type"] = node.sketch();
        }
        self.note(format!("{path} is accepted and ignored: {reason}"));
    }

    fn ignore_if_present(&mut self, spec: &Properties, name: &str, reason: &str, used: &mut BTreeSet<String>) {
        if let Some(property) = spec.get(name).filter(|_| used.insert(name.to_owned())) {
            self.ignore(&format!("spec.{name}"), &property.node, reason);
        }
    }

    fn match_names(&mut self, crd: &Value, stored: &Value) {
        let (ours, theirs) = (&self.kind.definition, &crd["spec"]);
        let group = theirs["group"].as_str().unwrap_or_default();
        let short =
            group.strip_suffix(&format!(".{}", ours.domain)).filter(|word| !word.contains('.')).unwrap_or(group);
        let others = versions(crd).filter(|version| version["served"] == true && version["name"] != stored["name"]);
        let lacking = |key: &str, have: &[String]| -> Value {
            let all = theirs["names"][key].as_array().into_iter().flatten();
            all.filter(|name| !have.iter().any(|own| *name == own)).cloned().collect()
        };
        for (key, value, usual) in [
            ("group", json!(short), json!(if ours.group == group { short } else { "" })),
            ("version", stored["name"].clone(), json!(ours.version)),
            ("otherVersions", others.map(|version| version["name"].clone()).collect(), json!([])),
            ("plural", theirs["names"]["plural"].clone(), json!(ours.plural)),
            ("shortNames", lacking("shortNames", &self.kind.short_names), json!([])),
            ("categories", lacking("categories", &self.kind.config.settings.crd.categories), json!([])),
            ("clusterScoped", json!(theirs["scope"] == "Cluster"), json!(ours.cluster_scoped)),
        ] {
            if value != usual {
                self.config["crd"][key] = value;
            }
        }
    }

    /// A CRD that leaves out the message's only free map of strings must have filled it from `metadata.labels`.
    fn find_labels(&mut self, pairs: &[Pair]) {
        let field = self.kind.message.get_field_by_name("metadata").filter(prost_reflect::FieldDescriptor::is_map);
        let is_free = field.is_some_and(|field| {
            crate::resource::is_string_map(&field) && !pairs.iter().any(|pair| pair.proto[0] == field)
        });
        if is_free && self.kind.definition.labels.is_none() {
            self.config["labels"] = json!({"field": "metadata"});
            self.note("guessed that metadata.labels go to `metadata`".to_owned());
        }
    }

    /// Returns how many top-level fields were placed for sure, and of how many.
    fn match_fields(&mut self, spec: &Properties, status: &Properties) -> (usize, usize) {
        let (kind, comments, mut spec, mut flat) = (self.kind, self.comments, spec.clone(), status.clone());
        name_parts::take(self, &mut spec);
        let nested = match flat.remove("observedState").map(|property| property.node) {
            Some(Node::Object(properties)) => properties,
            _ => Properties::new(),
        };
        let pair = |in_spec, objects: &[(&Properties, &[String])]| {
            let mut pairing = Pairing { kind, comments, in_spec, pairs: Vec::new() };
            for (properties, krm) in objects {
                pairing.pair(
                    properties,
                    &Level { krm: krm.to_vec(), proto: Vec::new(), message: kind.message.clone(), is_group: false },
                );
            }
            pairing.pairs
        };
        let observed_state = ["observedState".to_owned()];
        let is_flat = flat.len() > nested.len() + 1;
        let mut halves = [(&nested, &observed_state[..]), (&flat, &[][..])];
        if is_flat {
            halves.reverse();
            self.config["crd"]["flatStatus"] = true.into();
        }
        let (in_spec, in_status) = (pair(true, &[(&spec, &[])]), pair(false, &halves));

        let acronyms = settings::acronyms(in_spec.iter().chain(&in_status), &self.acronyms);
        if !acronyms.is_empty() {
            self.config["acronyms"] = json!(acronyms);
            self.acronyms.extend(acronyms);
        }
        spec.retain(|name, property| {
            in_spec.iter().any(|pair| pair.krm[0] == *name)
                || !(options::take(self, name, &property.node) || options::take_force(self, name, property))
        });
        self.find_labels(&in_spec);
        settings::write_spec(self, &in_spec);
        id_picker::settle(self);
        settings::write_status(self, &in_status, is_flat);
        let tops = |pairs: &[Pair]| {
            let sure = pairs.iter().filter(|pair| pair.score >= likeness::LIKELY);
            sure.filter_map(|pair| pair.krm.iter().find(|name| *name != "observedState").cloned())
                .collect::<BTreeSet<_>>()
                .len()
        };
        (tops(&in_spec) + tops(&in_status), spec.len() + flat.len() + nested.len())
    }
}
