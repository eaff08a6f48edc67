//! What a reference of the CRD sends: which field of its referent, and in which form.

use krmgen_definition::Container;
use krmgen_kind::NamePattern;
use prost_reflect::FieldDescriptor;
use serde_json::{Map, Value, json};

use super::Draft;
use super::likeness::{plain, without_ref};
use super::mentions::{self, Mentions};
use super::referents::{Clue, Referent};
use crate::protos::annotations;
use crate::targets::{Candidate, EXTERNAL_REF};

/// Where objects hold a whole name, newest habit first.
const WHOLE_NAME: [&str; 3] = [EXTERNAL_REF, "status.selfLink", "status.name"];
/// Where they hold a name or an id, of which the last segment is the id either way.
const ANY_NAME: [&str; 4] = [EXTERNAL_REF, "status.name", "spec.resourceID", "metadata.name"];

impl Draft<'_> {
    /// The settings of `ref` for the reference at `path`, which gives the part `pattern` of the name.
    pub(super) fn parent_reference(&mut self, path: &str, pattern: &NamePattern) -> Map<String, Value> {
        let (referent, mut settings) = self.referents(path, Clue::Parent(pattern));
        let Some(Referent { kind, .. }) = referent else { return settings };
        let paths = match self.targets.named(&kind) {
            // Its usual value may be an address, which is no part of a name.
            Some(known) if !gives_its_name(&known) && pattern.segments().len() > 2 => Some(&ANY_NAME[..]),
            Some(_) => None,
            None => where_a_stranger_has(Mentions::at(self.root, path).referent_field()),
        };
        settings.extend(paths.map(|paths| ("valueFrom".to_owned(), json!(paths))));
        settings
    }

    /// The settings of `ref` for the reference at `path`, which stands for `field`.
    pub(super) fn field_reference(&mut self, path: &str, field: &FieldDescriptor) -> Map<String, Value> {
        let declared = annotations::reference_type(field).filter(|to| to != "*");
        let (referent, mut settings) = self.referents(path, declared.as_deref().map_or(Clue::None, Clue::Type));
        let (mentions, comment) = (Mentions::at(self.root, path), self.comments.of_field(field));
        let Some(Referent { kind, .. }) = referent else {
            settings.extend(container_pattern(path, field).map(|pattern| ("expand".to_owned(), pattern.into())));
            return settings;
        };
        let known = self.targets.named(&kind);
        let usual = known.as_ref().map(|known| known.target.value_from.as_slice()).unwrap_or_default();
        let (taken, forms) = (mentions.referent_field(), mentions.forms());
        let wants_name = declared.is_some() || comment.contains("projects/") || says_link(field, &comment);
        let is_named_id = field.name().rsplit('_').next() == Some("id")
            || field.name().ends_with("_ids") && !comment.contains("projects/");
        let takes_id = match taken {
            // Where status has a `name`, that is the whole name.
            Some("name") => !usual.iter().any(|path| path == "status.name"),
            other => matches!(other, Some("id" | "version" | "projectID")),
        };
        let wants_id = is_named_id || takes_id && !wants_name && forms.is_empty() && field.name() != "parent";

        let paths = match taken {
            Some(taken) if !is_a_name(taken) => {
                let own = format!("status.{taken}");
                let fresh = [own.clone(), format!("status.observedState.{taken}")];
                (!usual.contains(&own) && !usual.contains(&fresh[1])).then(|| json!([&fresh[..], usual].concat()))
            }
            _ if known.is_none() => where_a_stranger_has(taken).map(|paths| json!(paths)),
            _ if wants_name && known.as_ref().is_some_and(|it| !gives_its_name(it) && it.expand.is_none()) => {
                Some(json!(WHOLE_NAME))
            }
            _ => None,
        };
        let is_link = paths.as_ref().is_some_and(|paths| paths[1] == WHOLE_NAME[1]);
        settings.extend(paths.map(|paths| ("valueFrom".to_owned(), paths)));

        let usual_format = known.as_ref().and_then(|known| known.format.as_deref());
        let format = match () {
            () if usual_format == Some("{id}") => scheme_in(&comment).map(|scheme| format!("{scheme}://{{id}}")),
            () if wants_id => Some("{id}".to_owned()),
            () => host_in(&comment).map(|host| format!("{host}{{name}}")).or_else(|| self.by_region(&kind, &forms)),
        };
        let format = format.or_else(|| is_link.then(|| "{name}".to_owned()));
        settings.extend(format.map(|format| ("format".to_owned(), format.into())));
        settings
    }

    /// The format for a kind whose names have `locations`, where the one form that is shown has `regions`.
    fn by_region(&self, kind: &str, forms: &[&str]) -> Option<String> {
        let [form] = forms else { return None };
        let ["projects", _, "regions", _, collection, _] = form.split('/').collect::<Vec<_>>()[..] else { return None };
        let path = &self.project.external_kinds.get(kind)?.name_from.as_ref()?.path;
        path.starts_with("locations/")
            .then(|| format!("projects/{{projects}}/regions/{{locations}}/{collection}/{{id}}"))
    }
}

fn gives_its_name(kind: &Candidate) -> bool {
    kind.target.value_from.first().is_some_and(|path| path == EXTERNAL_REF)
}

/// Whether a referent's field of this name holds its name or its id, and not another value such as an address.
fn is_a_name(field: &str) -> bool {
    matches!(field, "name" | "id" | "selfLink" | "url" | "version") || plain(field).ends_with("id")
}

fn where_a_stranger_has(field: Option<&str>) -> Option<&'static [&'static str]> {
    match field? {
        "selfLink" => Some(&WHOLE_NAME[..2]),
        "name" => Some(&ANY_NAME),
        _ => None,
    }
}

fn says_link(field: &FieldDescriptor, comment: &str) -> bool {
    let comment = format!(" {}", comment.to_lowercase());
    ["_uri", "_url", "_link"].iter().any(|end| field.name().ends_with(end))
        || [" uri", " url", "resource name", "fully qualified", "fully-qualified"].iter().any(|it| comment.contains(it))
}

/// What stands before the name in every form that `comment` shows, such as `//library.example.com/`.
fn host_in(comment: &str) -> Option<&str> {
    let (before, _) = mentions::paths_in(comment).find_map(|path| path.split_once("projects/"))?;
    let first = &before[before.find("https://").or_else(|| before.find("//"))?..];
    if first.contains(['{', '[', '<', '*']) {
        return None;
    }
    (comment.matches("projects/").count() == comment.matches(&format!("{first}projects/")).count()).then_some(first)
}

/// The scheme before an id, as in `store://crate`, unless `comment` shows it only to rule it out.
fn scheme_in(comment: &str) -> Option<&str> {
    let (before, _) = comment.split_once("://")?;
    let scheme = before.rsplit(|c: char| !c.is_ascii_lowercase()).next()?;
    let is_ruled_out =
        ["without", " no ", " not ", "omit", "exclud"].iter().any(|word| comment.to_lowercase().contains(word));
    (!scheme.is_empty() && !scheme.starts_with("http") && !is_ruled_out).then_some(scheme)
}

/// What completes the bare id of an organization or the like, for which no kind is declared.
fn container_pattern(path: &str, field: &FieldDescriptor) -> Option<String> {
    let noun = plain(without_ref(path.rsplit('.').next()?));
    let container = Container::ALL.into_iter().find(|container| plain(container.singular()) == noun)?;
    // A field that is named after it may take the id alone.
    (!plain(field.name()).contains(&noun)).then(|| format!("{}/{{{}}}", container.collection(), container.singular()))
}
