//! The kinds that references can name: the project's own, and its `externalKinds`.

use krmgen_definition::{Reference, Target};
use krmgen_kind::NamePattern;

use crate::config::{Config, RefConfig};
use crate::diagnostic::{Diagnostic, Diagnostics, Place, suggest};
use crate::naming;

/// One kind that can be referred to.
#[derive(Clone, Debug, Default)]
pub struct Candidate {
    pub target: Target,
    /// The service's folder, for a kind of the project.
    pub service: Option<String>,
    pub resource_type: Option<String>,
    pub patterns: Vec<NamePattern>,
    pub aliases: Vec<String>,
    pub expand: Option<NamePattern>,
    pub format: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Targets(pub Vec<Candidate>);

pub const EXTERNAL_REF: &str = "status.externalRef";

pub fn pattern(text: &str, place: &Place) -> Result<NamePattern, Diagnostic> {
    text.parse().map_err(|error| place.clone().says(format!("{error}"), "write it like shelves/{shelf}/books/{book}"))
}

pub fn regular_expression(text: &str, place: &Place) -> Result<(), Diagnostic> {
    regex::Regex::new(text).map(drop).map_err(|error| {
        let why = error.to_string().lines().last().unwrap_or_default().replace("error: ", "");
        place.clone().says(format!("`{text}` is not a regular expression: {why}"), "use RE2 syntax, as Kubernetes does")
    })
}

/// A kind of another controller, whose objects hold their name where ours do.
fn foreign(kind: &str, api_version: &str, plural: Option<&str>, place: &Place) -> Result<Target, Diagnostic> {
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    let plural = plural.map_or_else(|| naming::plural(&kind.to_lowercase()), str::to_owned);
    if !(group.is_empty() || naming::is_domain(group)) || ![version, &plural].into_iter().all(naming::is_dns_label) {
        return Err(place
            .clone()
            .says("its apiVersion or plural is not valid", "write it like compute.example.com/v1"));
    }
    let (kind, group, version) = (kind.to_owned(), group.to_owned(), version.to_owned());
    Ok(Target { kind, group, version, plural, cluster_scoped: false, value_from: vec![EXTERNAL_REF.into()] })
}

impl Targets {
    pub fn external(config: &Config, errors: &mut Diagnostics) -> Self {
        let mut candidates = Vec::new();
        for (kind, external) in &config.project.external_kinds {
            let place = config.layer.place(&["externalKinds", kind]);
            let target = errors.keep(foreign(kind, &external.api_version, external.plural.as_deref(), &place));
            let target = target.unwrap_or_else(|| Target { kind: kind.clone(), ..Target::default() });
            let mut parsed = |text: &Option<String>| errors.keep(pattern(text.as_ref()?, &place));
            let value_from =
                if external.value_from.is_empty() { vec![EXTERNAL_REF.into()] } else { external.value_from.clone() };
            candidates.push(Candidate {
                target: Target { cluster_scoped: external.cluster_scoped, value_from, ..target },
                service: None,
                resource_type: external.resource_type.clone(),
                patterns: parsed(&external.pattern).into_iter().collect(),
                aliases: external.ref_names.clone(),
                expand: parsed(&external.expand),
                format: external.format.clone(),
            });
        }
        Self(candidates)
    }

    /// The kind of a `resource_reference` type; that of `service`, if several versions of an API are in the project.
    pub fn of_type(&self, resource_type: &str, service: &str) -> Option<&Candidate> {
        let fitting = self.0.iter().filter(|candidate| candidate.resource_type.as_deref() == Some(resource_type));
        fitting.min_by_key(|candidate| candidate.service.as_deref() != Some(service))
    }

    /// The kind whose names have this form. Unrelated APIs use the same words, so it must be of the same API.
    pub fn of_pattern(&self, pattern: &NamePattern, service: &str, group: &str) -> Option<&Candidate> {
        let fitting = self.0.iter().filter(|candidate| candidate.patterns.iter().any(|own| own.same_shape(pattern)));
        let distance = |candidate: &Candidate| match candidate.service.as_deref() {
            Some(own) if own == service => Some(0),
            _ if candidate.target.group == group => Some(1),
            // Only a root of the hierarchy is the same thing to every API.
            None if pattern.segments().len() <= 2 => Some(2),
            _ => None,
        };
        fitting
            .filter_map(|candidate| Some((distance(candidate)?, candidate)))
            .min_by_key(|(far, _)| *far)
            .map(|(_, near)| near)
    }

    /// A kind of the project that is in `externalKinds` too gives the values that it gave as another controller's.
    fn as_declared(&self, kind: &Candidate) -> Candidate {
        let is_twin = |other: &&Candidate| {
            other.service.is_none()
                && (&other.target.kind, &other.target.group) == (&kind.target.kind, &kind.target.group)
        };
        let Some(declared) = self.0.iter().find(is_twin) else { return kind.clone() };
        let source = if declared.target.value_from == [EXTERNAL_REF] { kind } else { declared };
        let target = Target { value_from: source.target.value_from.clone(), ..kind.target.clone() };
        Candidate { target, ..declared.clone() }
    }

    /// A kind that the project has or declares, with the values that references to it give.
    pub fn named(&self, kind: &str) -> Option<Candidate> {
        self.0.iter().find(|candidate| candidate.target.kind == kind).map(|candidate| self.as_declared(candidate))
    }

    pub fn reference(
        &self,
        config: &RefConfig,
        inferred: Option<&Candidate>,
        place: &Place,
    ) -> Result<Reference, Diagnostic> {
        let named = |kind: &String| match (self.named(kind), &config.api_version) {
            (Some(known), _) => Ok(known),
            (None, Some(api_version)) => {
                Ok(Candidate { target: foreign(kind, api_version, None, place)?, ..Candidate::default() })
            }
            (None, None) => {
                let hint = suggest(kind, self.0.iter().map(|candidate| &candidate.target.kind));
                let remedy = format!("add that kind, or declare it in `externalKinds` of krmgen.yaml; or {hint}");
                Err(place.clone().says(format!("the project has no kind `{kind}`"), remedy))
            }
        };
        if config.api_version.is_some() && config.kind.is_none() && config.other_kinds.is_empty() {
            return Err(place.clone().says("`apiVersion` is given for no kind", "add `kind`, or remove it"));
        }
        let first = config.kind.as_ref().map(named).transpose()?.or_else(|| Some(self.as_declared(inferred?)));
        let candidates: Vec<_> =
            first.clone().map(Ok).into_iter().chain(config.other_kinds.iter().map(named)).collect::<Result<_, _>>()?;
        let first = first.as_ref();
        let target = |candidate: &Candidate| match config.value_from.as_slice() {
            [] => candidate.target.clone(),
            paths => Target { value_from: paths.to_vec(), ..candidate.target.clone() },
        };
        let expand = config.expand.as_ref().map(|text| pattern(text, place)).transpose()?;
        Ok(Reference {
            targets: candidates.iter().map(target).collect(),
            expand: expand.or_else(|| first?.expand.clone()),
            format: config.format.clone().or_else(|| first?.format.clone()),
            api_version: config.takes_api_version,
        })
    }
}
