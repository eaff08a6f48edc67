//! A message of rules that remembers which were read, so that no rule is dropped in silence.

use std::collections::BTreeMap;

use prost_reflect::{DynamicMessage, ReflectMessage, Value};

use super::{IGNORE_ALWAYS, IGNORE_NEVER};

/// These ask nothing of a manifest: JSON has only finite numbers, and the API server drops a null from a map.
const IDLE: &[&str] = &["example", "finite", "no_sparse", "strict"];

pub struct Rules {
    /// Such as `repeated.items.`.
    prefix: String,
    unread: BTreeMap<String, Value>,
    read: Vec<String>,
}

impl Rules {
    pub fn new(prefix: &str, message: &DynamicMessage) -> Self {
        let own = message.fields().map(|(field, value)| (field.name().to_owned(), value.clone()));
        let predefined = message.extensions().map(|(it, value)| (format!("({})", it.full_name()), value.clone()));
        let unknown = message.unknown_fields().map(|field| (format!("#{}", field.number()), Value::Bool(true)));
        let unread = own.chain(predefined).chain(unknown).filter(|(name, _)| !IDLE.contains(&name.as_str()));
        Self { prefix: prefix.to_owned(), unread: unread.collect(), read: Vec::new() }
    }

    pub fn peek(&self, name: &str) -> Option<&Value> {
        self.unread.get(name)
    }

    /// The rule counts as read only if `convert` makes something of it.
    pub fn take<T>(&mut self, name: &str, convert: impl FnOnce(&Value) -> Option<T>) -> Option<T> {
        let converted = convert(self.unread.get(name)?)?;
        self.unread.remove(name);
        self.read.push(format!("{}{name}", self.prefix));
        Some(converted)
    }

    pub fn flag(&mut self, name: &str) -> bool {
        self.take(name, Value::as_bool) == Some(true)
    }

    pub fn count(&mut self, name: &str) -> Option<u32> {
        self.take(name, |value| value.as_u64()?.try_into().ok())
    }

    pub fn text(&mut self, name: &str) -> Option<String> {
        self.take(name, |value| value.as_str().map(str::to_owned))
    }

    /// The rules beneath the first of `names` that is set.
    pub fn nested(&mut self, names: &[&str]) -> Option<Self> {
        let (name, value) = names.iter().find_map(|name| self.unread.remove_entry(*name))?;
        Some(Self::new(&format!("{}{name}.", self.prefix), value.as_message()?))
    }

    pub fn required(&mut self) -> bool {
        // protoc-gen-validate has a flag for each type of message.
        let inner = ["message", "any", "duration", "timestamp"].map(|name| self.inner_flag(name, "required"));
        self.unread.remove("required") == Some(Value::Bool(true)) || inner.contains(&true)
    }

    /// A `buf.validate.Ignore`, also from the flags that came before it.
    pub fn ignore(&mut self) -> i32 {
        let stated = self.unread.remove("ignore").and_then(|value| value.as_enum_number());
        let [always, if_zero] =
            ["skipped", "ignore_empty"].map(|name| self.unread.remove(name) == Some(Value::Bool(true)));
        if always { IGNORE_ALWAYS } else { stated.unwrap_or(IGNORE_NEVER + i32::from(if_zero)) }
    }

    fn inner_flag(&mut self, holder: &str, name: &str) -> bool {
        let inner = self.unread.get_mut(holder).and_then(Value::as_message_mut);
        inner.and_then(|inner| inner.take_field_by_name(name)) == Some(Value::Bool(true))
    }

    /// The full names of the rules that were read, and of those that were not.
    pub fn finish(mut self) -> (Vec<String>, Vec<String>) {
        let mut unread = Vec::new();
        for (name, value) in self.unread {
            let name = format!("{}{name}", self.prefix);
            match value {
                Value::Bool(false) => {}
                // The rules of a type, and not a value such as a duration.
                Value::Message(inner) if inner.descriptor().name().ends_with("Rules") => {
                    unread.extend(Self::new(&format!("{name}."), &inner).finish().1);
                }
                _ => unread.push(name),
            }
        }
        self.read.retain(|name| !name.ends_with("ignore_empty"));
        (self.read, unread)
    }
}
