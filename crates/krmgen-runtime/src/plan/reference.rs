//! References: from what a spec says to the value that is sent.

use krmgen_definition::{Reference, Scope, Target};
use krmgen_kind::{FieldError, NamePattern, ResourceName, Segment};
use serde_json::{Value, json};

use super::position::{At, object_name, string_members};
use super::{Blocked, Links, Reason};
use crate::k8s::{ApiType, Object, ObjectKey, Snapshot};
use crate::message::join;

/// One reference in a spec.
pub struct ReferenceSlot<'a> {
    spec_path: String,
    pub pointer: String,
    reference: &'a Reference,
    form: Form<'a>,
}

enum Form<'a> {
    /// A plain string that holds a name.
    Text(String),
    External(String),
    Object(ObjectKey, &'a Target),
}

impl<'a> ReferenceSlot<'a> {
    pub fn read(reference: &'a Reference, value: &Value, at: &At, owner: &Object) -> Result<Self, FieldError> {
        let slot = |form| Ok(Self { spec_path: at.spec.clone(), pointer: at.pointer.clone(), reference, form });
        let mistake = |message: String| FieldError { path: at.spec.clone(), message };
        if let Some(text) = value.as_str() {
            return slot(Form::Text(text.to_owned()));
        }
        let [external, name, namespace, kind, api_version] = if reference.api_version {
            string_members(value, &at.spec, ["external", "name", "namespace", "kind", "apiVersion"])?
        } else {
            let [external, name, namespace, kind] =
                string_members(value, &at.spec, ["external", "name", "namespace", "kind"])?;
            [external, name, namespace, kind, None]
        };
        let [name, namespace, kind] = [name, namespace, kind].map(|text| text.filter(|text| !text.is_empty()));
        match (external, name) {
            (Some(external), None) => return slot(Form::External(external.to_owned())),
            (None | Some(""), Some(_)) => {}
            _ => return Err(mistake("must have either `name` or `external`".into())),
        }
        let target = reference.targets.iter().find(|target| kind.is_none_or(|kind| kind == target.kind));
        let target = target.ok_or_else(|| {
            let kinds: Vec<_> = reference.targets.iter().map(|target| target.kind.as_str()).collect();
            mistake(if kinds.is_empty() {
                "cannot refer to an object by `name`; give `external`".into()
            } else {
                format!("`kind` must be {}", kinds.join(" or "))
            })
        })?;
        if api_version.is_some_and(|given| !given.is_empty() && given.split('/').next() != Some(&target.group)) {
            return Err(mistake(format!("`apiVersion` must be {}/{}", target.group, target.version)));
        }
        let name = object_name(name, &join(&at.spec, "name"))?;
        let namespace = (!target.cluster_scoped)
            .then(|| object_name(namespace.or(owner.namespace()), &join(&at.spec, "namespace")))
            .transpose()?;
        slot(Form::Object(ObjectKey::new(&ApiType::of_target(target), namespace, name), target))
    }

    /// Its spec path, without the leading `spec.`.
    pub fn field(&self) -> &str {
        self.spec_path.strip_prefix("spec.").unwrap_or(&self.spec_path)
    }

    /// Whether a bare id may need the namespace's defaults.
    pub fn expands(&self) -> bool {
        self.reference.expand.as_ref().is_some_and(|pattern| super::identity::container_of(pattern).is_some())
    }

    pub fn dependency(&self) -> Option<&ObjectKey> {
        match &self.form {
            Form::Object(key, _) => Some(key),
            Form::Text(_) | Form::External(_) => None,
        }
    }

    /// The kind of the object that it names.
    pub fn target(&self) -> Option<&Target> {
        match &self.form {
            Form::Object(_, target) => Some(target),
            Form::Text(_) | Form::External(_) => None,
        }
    }

    /// The value as the spec or the referent has it, whether or not that is Ready.
    pub fn look_up(&self, snapshot: &Snapshot, links: &mut Links) -> Result<String, Blocked> {
        let (key, target) = match &self.form {
            Form::Text(text) | Form::External(text) => return Ok(text.clone()),
            Form::Object(key, target) => (key, target),
        };
        let missing = || Blocked::because(Reason::DependencyNotFound, format!("reference {key} is not found"));
        let referent = snapshot.get(key).ok_or_else(missing)?;
        let unready = || Blocked::because(Reason::DependencyNotReady, format!("reference {key} is not ready"));
        let value = target.value_from.iter().find_map(|path| referent.text(path)).ok_or_else(unready)?;
        let expanded = self.reference.expand.as_ref().filter(|pattern| pattern.variables().count() == 1);
        let expanded = expanded.and_then(|pattern| pattern.format(|_| Some(value)).ok());
        links.learn_from_referent(referent, expanded.as_ref().map_or(value, ResourceName::as_str));
        Ok(value.to_owned())
    }

    /// The JSON that the mapper takes, given the variables of the referrer's own name. `beside` is the form of that
    /// name, if its kind has several collections.
    pub fn complete<'v>(
        &self,
        value: &'v str,
        beside: Option<&NamePattern>,
        variable: impl Fn(&str) -> Option<&'v str>,
    ) -> Result<Value, Blocked> {
        let mistake = |message: String| Blocked::at(&self.spec_path, message);
        // `networks/default` says no more than `default`.
        let own_collection = |pattern: &NamePattern| match pattern.segments() {
            [_, .., Segment::Literal(collection), _] => value.strip_prefix(collection.as_str())?.strip_prefix('/'),
            _ => None,
        };
        let value = self.reference.expand.as_ref().and_then(own_collection).unwrap_or(value);
        let mut value = match &self.reference.expand {
            Some(pattern) if !value.is_empty() && !value.contains('/') => {
                let widened = beside.and_then(|own| widened(pattern, own));
                let pattern = widened.as_ref().unwrap_or(pattern);
                let id = pattern.variables().last();
                let name = pattern.format(|name| if Some(name) == id { Some(value) } else { variable(name) });
                name.map_err(|error| mistake(format!("{error}; give the whole name")))?.to_string()
            }
            _ => value.to_owned(),
        };
        if let Some(template) = self.reference.format.as_ref().filter(|_| value.contains('/')) {
            // The value may have been given in its final form.
            let start = template.split('{').next().filter(|start| start.ends_with('/') && template.ends_with("{name}"));
            let name = start.and_then(|start| value.strip_prefix(start)).unwrap_or(&value);
            value = rewrite(template, ResourceName::relative(name))
                .map_err(|word| mistake(format!("{value:?} has no `{word}` segment")))?;
        }
        Ok(self.wrap(value))
    }

    pub fn wrap(&self, value: String) -> Value {
        if matches!(self.form, Form::Text(_)) { Value::String(value) } else { json!({"external": value}) }
    }
}

/// `pattern` in the scope of `own`, if that is wider: what a regional resource names by a bare id is regional too.
fn widened(pattern: &NamePattern, own: &NamePattern) -> Option<NamePattern> {
    let ((_, theirs, rest), (_, ours, own_rest)) = (Scope::split(pattern)?, Scope::split(own)?);
    let start = own.prefix(own.segments().len() - own_rest.len());
    let rest = pattern.to_string().split('/').skip(pattern.segments().len() - rest.len()).collect::<Vec<_>>().join("/");
    format!("{start}/{rest}").parse().ok().filter(|_| ours < theirs)
}

/// Fills a template from a name, or gives the word that the name lacks.
fn rewrite<'t>(template: &'t str, name: &str) -> Result<String, &'t str> {
    let (mut text, mut rest) = (String::new(), template);
    while let Some((before, (word, after))) =
        rest.split_once('{').and_then(|(before, tail)| Some((before, tail.split_once('}')?)))
    {
        let value = match word {
            "name" => Some(name),
            "id" => name.rsplit('/').next(),
            // An id may spell a collection's name, so look at the collections first.
            _ => {
                let segments: Vec<_> = name.split('/').collect();
                let after = |word: &str| {
                    let mut pairs = segments.chunks_exact(2).chain(segments.windows(2));
                    pairs.find(|pair| pair[0] == word).map(|pair| pair[1])
                };
                // A region is a location, and some resources have a name under each word.
                after(word).or_else(|| after("regions").filter(|_| word == "locations"))
            }
        };
        text.extend([before, value.ok_or(word)?]);
        rest = after;
    }
    Ok(text + rest)
}
