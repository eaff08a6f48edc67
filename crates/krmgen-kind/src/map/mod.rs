//! The conversions that generated mappers are made of. Manual mappers can use them too.

pub mod from_proto;
pub mod to_proto;

use std::collections::BTreeMap;
use std::str::FromStr;

/// An entry of a proto map, for a map that is shown as a list.
#[derive(Clone, Debug, Default)]
pub struct Entry<Key, Value> {
    /// The key in the proto map.
    pub key: Key,
    /// What the map holds under that key.
    pub value: Value,
}

/// A KRM scalar that a field can be retyped to or from.
pub trait Scalar: ToString + FromStr + Default {
    #[doc(hidden)]
    const EXPECTED: &str;
}

macro_rules! scalars {
    ($($type:ty: $expected:literal),*) => {
        $(impl Scalar for $type {
            const EXPECTED: &str = $expected;
        })*
    };
}
scalars!(
    String: "must be text",
    bool: "must be true or false",
    i64: "must be a whole number",
    u64: "must be a whole number, not below 0",
    f64: "must be a number"
);

fn convert<From: Scalar, To: Scalar>(value: &From) -> Option<To> {
    value.to_string().parse().ok()
}

/// A proto value that has no presence of its own: it is set when it is not the default.
pub trait Implicit {
    /// Whether it differs from its type's default.
    fn is_set(&self) -> bool;
}

/// The value, unless it is the default.
pub fn set<T: Implicit>(value: &T) -> Option<&T> {
    if value.is_set() { Some(value) } else { None }
}

macro_rules! implicit {
    ($($type:ty),*) => {
        $(impl Implicit for $type {
            #[allow(clippy::float_cmp, reason = "the default is exact")]
            fn is_set(&self) -> bool {
                *self != <$type>::default()
            }
        })*
    };
}
implicit!(String, bool, i32, i64, u32, u64, f32, f64);

impl<T> Implicit for Vec<T> {
    fn is_set(&self) -> bool {
        !self.is_empty()
    }
}

impl<K, V> Implicit for BTreeMap<K, V> {
    fn is_set(&self) -> bool {
        !self.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use prost_reflect::DescriptorPool;

    use super::*;
    use crate::Scope;

    const TABLE: &[(&str, &str)] = &[("EITHER", ""), ("OPEN", "true"), ("SHUT", "false")];

    fn meaning(word: &str) -> Result<Option<bool>, String> {
        let mut meant = None;
        let mut map = |scope: &Scope<'_>| meant = to_proto::translate(scope, &word.to_owned(), TABLE);
        Scope::run(&DescriptorPool::new(), "state", &mut map).map_err(|errors| errors[0].message.clone())?;
        Ok(meant)
    }

    #[test]
    fn a_table_gives_what_a_word_means_and_refuses_any_other() {
        assert_eq!(["open", "SHUT", "EITHER", ""].map(meaning), [Ok(Some(true)), Ok(Some(false)), Ok(None), Ok(None)]);
        assert_eq!(meaning("AJAR"), Err("must be one of EITHER, OPEN, SHUT".into()));
        assert_eq!(from_proto::translate(Some(false), TABLE), Some("SHUT".to_owned()));
    }
}
