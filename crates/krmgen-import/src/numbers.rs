//! The numbers of fields and enum values. A document has none, so each is a hash of the name.
//!
//! A hash does not depend on the other members, so a newer document leaves it alone. Where two names have one hash,
//! the one in the last import keeps it, and the other takes the next free number.

use std::collections::{HashMap, HashSet};
use std::hash::Hasher;

use prost_types::DescriptorProto;

use crate::{Error, names};

/// Protobuf reserves 19000 to 19999, and allows 29 bits. Staying within 28 leaves room to step past a collision.
const FIRST: i32 = 20_000;
const COUNT: u64 = (1 << 28) - FIRST as u64;

/// The numbers of the last import: by the path of a message, and then by JSON name.
#[derive(Default)]
pub struct Numbers(HashMap<String, HashMap<String, i32>>);

impl Numbers {
    pub fn of_proto(text: &str) -> Result<Self, Error> {
        let file = protox::file::File::from_source("previous.proto", text);
        let file = file.map_err(|error| Error::Previous(error.to_string()))?;
        let mut numbers = Self::default();
        for message in &file.file_descriptor_proto().message_type {
            numbers.remember(message.name(), message);
        }
        Ok(numbers)
    }

    fn remember(&mut self, path: &str, message: &DescriptorProto) {
        let known = self.0.entry(path.to_owned()).or_default();
        for field in &message.field {
            let name = field.json_name.clone().unwrap_or_else(|| names::default_json_name(field.name()));
            known.insert(name, field.number());
        }
        // An enum stands alone in a message of its own.
        let values = message.enum_type.iter().flat_map(|values| &values.value).filter(|value| value.number() != 0);
        known.extend(values.map(|value| (value.name().to_owned(), value.number())));
        for nested in &message.nested_type {
            self.remember(&format!("{path}.{}", nested.name()), nested);
        }
    }

    /// A number for each of `members` of the message at `path`. None is given that a member had before.
    pub fn assign<'a>(&self, path: &str, members: impl IntoIterator<Item = &'a String>) -> Vec<i32> {
        let known = self.0.get(path);
        let mut taken: HashSet<i32> = known.into_iter().flat_map(HashMap::values).copied().collect();
        let number = |name: &String| {
            known.and_then(|known| known.get(name).copied()).unwrap_or_else(|| {
                let mut number = hash(name);
                while !taken.insert(number) {
                    number += 1;
                }
                number
            })
        };
        members.into_iter().map(number).collect()
    }
}

fn hash(name: &str) -> i32 {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(name.as_bytes());
    FIRST + i32::try_from(hasher.finish() % COUNT).unwrap_or_default()
}
