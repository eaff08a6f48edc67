//! A YAML tree that remembers where each value was written.

use std::collections::HashMap;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_saphyr::Spanned;

/// What lies beneath a longer path takes the line of its ancestor. Long keys above a long list would otherwise multiply.
const LONGEST_PATH: usize = 512;

pub type Located = Spanned<Node>;

pub enum Node {
    Scalar(Value),
    List(Vec<Located>),
    Map(Vec<(Spanned<String>, Node)>),
}

pub fn line<T>(spanned: &Spanned<T>) -> usize {
    usize::try_from(spanned.referenced.line()).unwrap_or(1).max(1)
}

impl Node {
    /// Gives the JSON, and records the line of each path beneath `path`.
    pub fn into_value(self, path: Option<&str>, lines: &mut HashMap<String, usize>) -> Value {
        let mut child = |step: fmt::Arguments<'_>, line: usize, node: Self| {
            let path = path.map(|path| format!("{path}{step}")).filter(|path| path.len() <= LONGEST_PATH);
            let value = node.into_value(path.as_deref(), lines);
            lines.extend(path.map(|path| (path, line)));
            value
        };
        match self {
            Self::Scalar(value) => value,
            Self::List(items) => {
                let items = items.into_iter().enumerate();
                items.map(|(index, item)| child(format_args!("[{index}]"), line(&item), item.value)).collect()
            }
            Self::Map(entries) => {
                let dot = if path == Some("") { "" } else { "." };
                let entry = |(key, node): (Spanned<String>, Self)| {
                    let value = child(format_args!("{dot}{}", key.value), line(&key), node);
                    (key.value, value)
                };
                Value::Object(entries.into_iter().map(entry).collect())
            }
        }
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NodeVisitor)
    }
}

struct NodeVisitor;

macro_rules! scalars {
    ($($method:ident: $type:ty),*) => {
        $(fn $method<E>(self, value: $type) -> Result<Node, E> {
            Ok(Node::Scalar(value.into()))
        })*
    };
}

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value that JSON can hold")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Scalar(Value::Null))
    }

    fn visit_none<E>(self) -> Result<Node, E> {
        Ok(Node::Scalar(Value::Null))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        std::iter::from_fn(|| access.next_element().transpose()).collect::<Result<_, _>>().map(Node::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        std::iter::from_fn(|| access.next_entry().transpose()).collect::<Result<_, _>>().map(Node::Map)
    }
}
