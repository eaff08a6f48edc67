//! Finding one's way in the schema as the CRD shows it.

use krmgen_definition::ObjectId;

use super::{Field, JsonType, Leaf, Schema, Type};
use crate::diagnostic::suggest;

/// The step of a path that stands for every element of a list or a map.
pub const EACH: &str = krmgen_definition::FieldDefault::EACH;

/// What a type is in JSON.
#[derive(Clone, Copy, Debug)]
pub enum Json<'a> {
    Scalar(JsonType),
    Object(ObjectId),
    List(Element<'a>),
    Map(Element<'a>),
    /// An object whose fields are not those of a message.
    Opaque,
}

/// What a list or a map holds.
#[derive(Clone, Copy, Debug)]
pub struct Element<'a>(&'a Type);

impl<'a> Element<'a> {
    pub fn json(self) -> Json<'a> {
        match self.0 {
            Type::Entries(id) => Json::Object(*id),
            Type::List(inner) | Type::Wrapped(inner) | Type::Map(inner) => inner.json(),
            other => other.json(),
        }
    }
}

impl Type {
    pub fn json(&self) -> Json<'_> {
        match self {
            Self::Leaf(Leaf::Struct) | Self::ProtoJson(_) | Self::Reference(_) | Self::Secret(_) => Json::Opaque,
            Self::Leaf(leaf) => Json::Scalar(leaf.json_type()),
            Self::Retyped(_, shown) => Json::Scalar(*shown),
            Self::Name(_) => Json::Scalar(JsonType::String),
            Self::Presence => Json::Scalar(JsonType::Boolean),
            Self::Object(id) => Json::Object(*id),
            Self::List(_) | Self::Wrapped(_) | Self::Entries(_) => Json::List(Element(self)),
            Self::Map(_) => Json::Map(Element(self)),
            Self::Single(inner) | Self::Unwrapped(_, inner) => inner.json(),
        }
    }
}

impl Json<'_> {
    /// Each element of a list or a map, else itself.
    pub fn element(self) -> Self {
        match self {
            Self::List(element) | Self::Map(element) => element.json(),
            other => other,
        }
    }
}

impl Field {
    pub fn json(&self) -> Json<'_> {
        if self.schemaless { Json::Scalar(JsonType::Any) } else { self.ty.json() }
    }

    /// CEL cannot name a field of no declared type.
    pub fn is_visible_to_cel(&self) -> bool {
        !matches!(self.json().element(), Json::Scalar(JsonType::Any))
    }
}

/// The steps to the last of `fields`, through those before it.
pub fn steps(fields: &[&Field]) -> Vec<String> {
    let mut steps = Vec::new();
    for (index, field) in fields.iter().enumerate() {
        steps.push(field.name.clone());
        if index + 1 < fields.len() && matches!(field.json(), Json::List(_) | Json::Map(_)) {
            steps.push(EACH.to_owned());
        }
    }
    steps
}

impl Schema {
    /// Visits each field that the CRD shows beneath `root`, after those that lead to it and with them. `visit` says
    /// whether to go on beneath it.
    pub(crate) fn walk<'a>(&'a self, root: ObjectId, visit: &mut impl FnMut(&[&'a Field]) -> bool) {
        self.walk_within(&mut vec![root], &mut Vec::new(), visit);
    }

    fn walk_within<'a>(
        &'a self,
        open: &mut Vec<ObjectId>,
        along: &mut Vec<&'a Field>,
        visit: &mut impl FnMut(&[&'a Field]) -> bool,
    ) {
        for field in &self.objects[open[open.len() - 1]].fields {
            along.push(field);
            if visit(along)
                && let Json::Object(inner) = field.json().element()
                && !open.contains(&inner)
                && self.max_depth != Some(open.len())
            {
                open.push(inner);
                self.walk_within(open, along, visit);
                open.pop();
            }
            along.pop();
        }
    }

    /// What `steps` lead to, and the last field on the way. The error is a cause and a remedy.
    pub(crate) fn follow<'a>(
        &'a self,
        from: Json<'a>,
        steps: &[String],
    ) -> Result<(Json<'a>, Option<&'a Field>), (String, String)> {
        let (mut at, mut last) = (from, None);
        for step in steps {
            at = match at {
                Json::Object(id) => {
                    let fields = &self.objects[id].fields;
                    last = fields.iter().find(|field| field.name == *step || crate::cel::escape(&field.name) == *step);
                    let known = fields.iter().map(|field| &field.name);
                    last.ok_or_else(|| (format!("there is no field `{step}`"), suggest(step, known)))?.json()
                }
                Json::Map(element) => element.json(),
                Json::List(element) if step == EACH => element.json(),
                Json::List(_) => return Err((format!("a list has no field `{step}`"), "pick an element first".into())),
                Json::Opaque | Json::Scalar(JsonType::Any) => return Ok((Json::Scalar(JsonType::Any), None)),
                Json::Scalar(_) => return Err((format!("a scalar has no field `{step}`"), "shorten the path".into())),
            };
        }
        Ok((at, last))
    }
}

/// The steps of a JSONPath such as `.status.conditions[?(@.type=='Ready')].reason`. An index or a filter is [`EACH`].
/// They end at a search (`..` or `.*`), beyond which nothing is known.
pub fn json_path(path: &str) -> Option<Vec<String>> {
    let (mut steps, mut rest) = (Vec::new(), path);
    while !rest.is_empty() && !rest.starts_with("..") && !rest.starts_with(".*") {
        let unescaped = |text: &str, stops: &[char]| {
            text.match_indices(stops).map(|(at, _)| at).find(|at| !text[..*at].ends_with('\\'))
        };
        if let Some(inner) = rest.strip_prefix('[') {
            let end = if inner.starts_with("?(") { inner.find(")]")? + 1 } else { inner.find(']')? };
            let key = inner[..end].strip_prefix('\'').and_then(|key| key.strip_suffix('\''));
            steps.push(key.unwrap_or(EACH).to_owned());
            rest = &inner[end + 1..];
        } else {
            let name = rest.strip_prefix('.')?;
            let end = unescaped(name, &['.', '[']).unwrap_or(name.len());
            steps.push(Some(&name[..end]).filter(|name| !name.is_empty())?.replace('\\', ""));
            rest = &name[end..];
        }
    }
    path.starts_with(['.', '[']).then_some(steps)
}
