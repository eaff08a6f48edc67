//! What a kind needs whose life is not a plain Create, Get and Delete.

use krmgen_kind::ResourceName;
use serde::{Deserialize, Serialize};

use crate::{Identity, Method, Text, Words};

/// A read that succeeds, and means that the resource does not exist.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Vacancy {
    /// None of these proto paths is set.
    Unset(Vec<String>),
    /// The enum at this proto path has one of these values.
    State { field: String, values: Vec<String> },
}

/// Edits that the service takes only while the resource is stopped.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stop {
    /// Their proto paths.
    pub fields: Vec<String>,
    /// The top-level field whose routes stop and start it, and its value when stopped.
    pub state: String,
    pub stopped: String,
    /// The annotation under the project's domain that lets the controller stop it.
    pub annotation: String,
}

/// A method that reads an added field, which Get does not return.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SideRead {
    pub field: String,
    pub method: Method,
    /// The proto path of the value in the reply.
    pub from: String,
}

/// How an added field is worked out from a read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Derivation {
    /// Its words are those of the name, and top-level fields.
    Text(Text),
    /// What follows the last `/` at this proto path.
    LastSegment(String),
}

/// What one value of a kind's own annotation does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum AnnotationEffect {
    Nothing,
    /// The same as the deletion policy `abandon`.
    Abandon,
    /// It is accepted, and a condition gives this reason why it is not carried out.
    Ignored(String),
    /// The value goes in this top-level string field of the desired resource.
    Gives(String),
}

/// A value that only the reply to a create holds. It goes into a Secret with the object's name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Issued {
    /// Its top-level field.
    pub field: String,
    /// Its key in the Secret.
    pub key: String,
    pub in_status: Option<IssuedInStatus>,
    /// The proto path of the message in a create's reply that holds the field beside the resource, and not in it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
}

/// The member of status that takes the Secret's place, for an object whose annotation `unless` is `false`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IssuedInStatus {
    pub field: String,
    pub unless: String,
}

impl Identity {
    /// What a [`Text`] can take from a name, besides its variables.
    pub const WORDS: [&str; 4] = ["id", "shortId", "parent", "escapedParent"];

    /// The value of a word for the resource `name`, or for one under `parent` that has no id yet.
    pub fn word(&self, word: &str, name: Option<&ResourceName>, parent: Option<&ResourceName>) -> Option<String> {
        match word {
            "id" => name.map(|name| name.id().to_owned()),
            "shortId" => name.map(|name| self.short_id(name.id()).to_owned()),
            "parent" => parent.map(ToString::to_string),
            "escapedParent" => parent.map(|parent| parent.as_str().replace('/', "%2F")),
            variable => {
                let scope = name.or(parent)?;
                let region = || Some(scope.get("zone").filter(|_| variable == "region")?.rsplit_once('-')?.0);
                scope.get(variable).or_else(region).map(str::to_owned)
            }
        }
    }

    /// The id as it stands in the name. One that is whole already stays as it is.
    pub fn whole_id(&self, id: &str, variable: impl Fn(&str) -> Option<String>) -> String {
        let template = self.id_template.as_ref().filter(|_| self.short_id(id) == id);
        let whole = template.and_then(|it| it.fill(|word| if word == "id" { Some(id.into()) } else { variable(word) }));
        whole.unwrap_or_else(|| id.to_owned())
    }

    /// The id less what its template adds. The service may have put something else after a mark such as `@`.
    pub fn short_id<'a>(&self, id: &'a str) -> &'a str {
        let Some(template) = &self.id_template else { return id };
        let Some((before, after)) = template.0.split_once("{id}") else { return id };
        let mark = after.chars().next().filter(|first| !first.is_alphanumeric() && !"-_.{".contains(*first));
        let length = match mark {
            Some(mark) => id.strip_prefix(before).and_then(|rest| rest.find(mark)),
            None => template.capture(id).and_then(|words| Some(words.get("id")?.len())),
        };
        length.and_then(|length| id.get(before.len()..before.len() + length)).unwrap_or(id)
    }

    /// The name that the words of a text give, if they give all of it.
    pub fn name_from(&self, words: &Words) -> Option<ResourceName> {
        let parent = parent_in(words);
        self.forms.iter().map(|form| &form.pattern).find_map(|pattern| {
            let parent = match &parent {
                Some(parent) => Some(pattern.parent()?.parse(parent).ok()?),
                None => None,
            };
            let value_of = |variable: &str| {
                let word = if pattern.id_variable() == Some(variable) { "id" } else { variable };
                parent.as_ref().and_then(|parent| parent.get(variable)).or(words.get(word).map(String::as_str))
            };
            pattern.format(value_of).ok()
        })
    }
}

/// The parent's name, if the words of a text hold it.
pub fn parent_in(words: &Words) -> Option<String> {
    words.get("parent").cloned().or_else(|| Some(words.get("escapedParent")?.replace("%2F", "/")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::NameForm;

    fn with_template(template: &str) -> Identity {
        Identity { id_template: Some(Text(template.into())), ..Identity::default() }
    }

    #[test]
    fn an_id_is_completed_once() {
        for (template, short, whole) in [
            ("{id}@{farm}.example", "ann", "ann@acme.example"),
            ("{id}.{farm}", "ann", "ann.acme"),
            ("staff-{id}", "ann", "staff-ann"),
        ] {
            let identity = with_template(template);
            assert_eq!([short, whole].map(|id| identity.whole_id(id, |_| Some("acme".into()))), [whole, whole]);
            assert_eq!(identity.short_id(whole), short);
        }
    }

    #[test]
    fn an_id_with_another_ending_after_the_mark_is_whole() {
        let identity = with_template("{id}@{farm}.example");
        assert_eq!(identity.whole_id("ann@town.test", |_| Some("acme".into())), "ann@town.test");
    }

    #[test]
    fn a_name_is_read_in_the_spelling_of_the_service() {
        let form = |pattern: &str| NameForm { pattern: pattern.parse().unwrap(), parts: Vec::new() };
        let identity = Identity {
            forms: vec![form("farms/{farm}/rules/{rule}"), form("towns/{town}/rules/{rule}")],
            service_name: Some(Text("laws/{escapedParent}/rules/{id}".into())),
            ..Identity::default()
        };
        assert_eq!(identity.parse("laws/towns%2Fely/rules/one").unwrap().as_str(), "towns/ely/rules/one");
        assert!(identity.parse("laws/lakes%2Fely/rules/one").is_err());
    }
}
