//! JSON for KRM types. A serde derive would triple the compile time of a kind.

use std::collections::BTreeMap;

pub use serde_json::Value;

use crate::scope::Scope;

/// The members of a JSON object.
pub type Members = serde_json::Map<String, Value>;

/// A type in a spec or status.
pub trait Json: Sized {
    /// Reads the value. A mistake goes to `scope`, and gives a placeholder.
    fn read(scope: &Scope<'_>, value: &Value) -> Self;
    /// The value as it stands in an object.
    fn write(&self) -> Value;
}

/// Implements [`Json`] for a struct of optional fields, given each field's JSON name.
#[macro_export]
macro_rules! json_object {
    ($type:ident { $($field:ident: $name:literal),* $(,)? }) => {
        impl $crate::json::Json for $type {
            fn read(scope: &$crate::Scope<'_>, value: &$crate::json::Value) -> Self {
                $crate::json::expect_object(scope, value);
                Self { $($field: $crate::json::read_member(scope, value, $name)),* }
            }

            fn write(&self) -> $crate::json::Value {
                #[allow(unused_mut)]
                let mut members = $crate::json::Members::new();
                $($crate::json::write_member(&mut members, $name, self.$field.as_ref());)*
                $crate::json::Value::Object(members)
            }
        }
    };
}

#[doc(hidden)]
pub fn expect_object(scope: &Scope<'_>, value: &Value) {
    if !value.is_object() {
        scope.fail("must be an object");
    }
}

#[doc(hidden)]
#[inline(never)]
pub fn read_member<T: Json>(scope: &Scope<'_>, object: &Value, name: &str) -> Option<T> {
    match object.get(name) {
        None | Some(Value::Null) => None,
        Some(value) => Some(T::read(&scope.field(name), value)),
    }
}

#[doc(hidden)]
#[inline(never)]
pub fn write_member<T: Json>(members: &mut Members, name: &str, value: Option<&T>) {
    if let Some(value) = value {
        insert(members, name, value.write());
    }
}

/// Leaves out null, which is also what NaN and the infinities become: JSON has no number for them.
fn insert(members: &mut Members, name: &str, value: Value) {
    if !value.is_null() {
        members.insert(name.to_owned(), value);
    }
}

impl Json for String {
    fn read(scope: &Scope<'_>, value: &Value) -> Self {
        scope.require(value.as_str(), "must be a string").to_owned()
    }

    fn write(&self) -> Value {
        Value::String(self.clone())
    }
}

impl Json for bool {
    fn read(scope: &Scope<'_>, value: &Value) -> Self {
        scope.require(value.as_bool(), "must be true or false")
    }

    fn write(&self) -> Value {
        Value::Bool(*self)
    }
}

impl Json for i64 {
    fn read(scope: &Scope<'_>, value: &Value) -> Self {
        // `1.0` and `1e3` are whole numbers to the API server too.
        let whole = || value.as_f64().filter(|number| number.fract() == 0.0)?.to_string().parse().ok();
        scope.require(value.as_i64().or_else(whole), "must be a whole number that fits in 64 bits")
    }

    fn write(&self) -> Value {
        Value::from(*self)
    }
}

/// The API server holds integers as `i64`, so larger ones travel as strings.
impl Json for u64 {
    fn read(scope: &Scope<'_>, value: &Value) -> Self {
        let number = value.as_u64().or_else(|| value.as_str()?.parse().ok());
        scope.require(number, "must be a whole number from 0 to 18446744073709551615")
    }

    fn write(&self) -> Value {
        i64::try_from(*self).map_or_else(|_| Value::String(self.to_string()), Value::from)
    }
}

impl Json for f64 {
    fn read(scope: &Scope<'_>, value: &Value) -> Self {
        scope.require(value.as_f64(), "must be a number")
    }

    fn write(&self) -> Value {
        Value::from(*self)
    }
}

impl Json for Value {
    fn read(_: &Scope<'_>, value: &Value) -> Self {
        value.clone()
    }

    fn write(&self) -> Value {
        self.clone()
    }
}

impl<T: Json> Json for Box<T> {
    fn read(scope: &Scope<'_>, value: &Value) -> Self {
        Box::new(T::read(scope, value))
    }

    fn write(&self) -> Value {
        T::write(self)
    }
}

fn elements<'a>(scope: &Scope<'_>, value: &'a Value) -> &'a [Value] {
    scope.require(value.as_array().map(Vec::as_slice), "must be a list")
}

fn list_without_nulls(mut elements: Vec<Value>) -> Value {
    elements.retain(|element| !element.is_null());
    Value::Array(elements)
}

impl<T: Json> Json for Vec<T> {
    fn read(scope: &Scope<'_>, value: &Value) -> Self {
        let mut list = Vec::new();
        for (index, element) in elements(scope, value).iter().enumerate() {
            list.push(T::read(&scope.index(index), element));
        }
        list
    }

    fn write(&self) -> Value {
        let mut list = Vec::new();
        for element in self {
            list.push(element.write());
        }
        list_without_nulls(list)
    }
}

impl<T: Json> Json for BTreeMap<String, T> {
    fn read(scope: &Scope<'_>, value: &Value) -> Self {
        expect_object(scope, value);
        let mut map = BTreeMap::new();
        for (key, entry) in value.as_object().into_iter().flatten().filter(|(_, entry)| !entry.is_null()) {
            map.insert(key.clone(), T::read(&scope.field(key), entry));
        }
        map
    }

    fn write(&self) -> Value {
        let mut members = Members::new();
        for (key, entry) in self {
            insert(&mut members, key, entry.write());
        }
        Value::Object(members)
    }
}
