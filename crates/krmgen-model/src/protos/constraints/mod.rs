//! The rules of `buf.validate`, and of protoc-gen-validate before it, as checks that a CRD can make.

mod rules;
mod scalars;

use prost_reflect::{DynamicMessage, FieldDescriptor, MessageDescriptor, OneofDescriptor, Value};
use rules::Rules;
use serde_json::json;

use super::annotations::extension;
use crate::config::{ListType, Validation};
use crate::schema::{JsonType, Leaf, element_kind, nested_message};

/// `buf.validate.Ignore`. The values between these ignore a zero.
const IGNORE_NEVER: i32 = 0;
const IGNORE_ALWAYS: i32 = 3;

/// What the service demands of one field.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Constraints {
    /// Whether it must be given: the rules say so, or they refuse the zero that stands for it when it is not.
    pub required: bool,
    /// For the field as a CRD shows it by default.
    pub checks: Validation,
    /// The rules that `checks` stands for, such as `string.max_len`.
    pub checked: Vec<String>,
    /// The rules that it lacks.
    pub unchecked: Vec<String>,
}

/// The only reader of a field's rules.
pub fn of(field: &FieldDescriptor) -> Constraints {
    let options = field.options();
    let given = message(&options, "buf.validate.field").or_else(|| message(&options, "validate.rules"));
    let Some(given) = given.filter(|_| !is_disabled(field.parent_message())) else { return Constraints::default() };
    let (mut found, mut rules) = (Constraints::default(), Rules::new("", &given));
    let ignore = rules.ignore();
    if ignore == IGNORE_ALWAYS {
        // A message has one schema wherever it is used.
        let has_rules = |inner: MessageDescriptor| inner.fields().any(|it| has_options(&it));
        found.unchecked.extend(nested_message(field).is_some_and(has_rules).then(|| "ignore".to_owned()));
        return found;
    }
    let is_demanded = rules.required();
    let leaf = Leaf::of(&element_kind(field));
    let is_many = field.is_list() || field.is_map();
    let zero =
        if is_many { found.read_many(field, leaf.as_ref(), rules) } else { found.read_one(leaf.as_ref(), rules) };
    let is_implicit = !field.supports_presence();
    let is_zero_checked = ignore == IGNORE_NEVER && !is_in_oneof_rule(field);
    found.required = is_demanded || is_implicit && is_zero_checked && zero == Zero::Refused;
    if is_demanded && is_implicit && zero != Zero::Refused {
        match leaf.as_ref().and_then(scalars::zero) {
            _ if is_many => found.checks.min_items = found.checks.min_items.max(Some(1)),
            Some(zero) if zero == json!("") => found.checks.min_length = found.checks.min_length.max(Some(1)),
            zero => found.checks.refused.extend(zero),
        }
    }
    found
}

/// What the rules make of a field's zero value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Zero {
    Taken,
    Refused,
    /// It is not held against them.
    Ignored,
}

impl Constraints {
    fn read_one(&mut self, leaf: Option<&Leaf>, mut rules: Rules) -> Zero {
        let mut zero = Zero::Taken;
        if let Some(mut typed) = rules.nested(&scalars::TYPES) {
            let (ignores_zero, needs_content) = (typed.flag("ignore_empty"), scalars::needs_content(&typed));
            scalars::read(leaf, &mut typed, &mut self.checks);
            if ignores_zero {
                zero = Zero::Ignored;
            } else if needs_content || leaf.and_then(scalars::zero).is_some_and(|zero| !self.checks.admits(&zero)) {
                zero = Zero::Refused;
            }
            self.settle(typed);
        }
        self.settle(rules);
        zero
    }

    fn read_many(&mut self, field: &FieldDescriptor, leaf: Option<&Leaf>, mut rules: Rules) -> Zero {
        let mut zero = Zero::Taken;
        if let Some(mut typed) = rules.nested(&["repeated", "map"]) {
            let [fewest, most, each] =
                if field.is_map() { ["min_pairs", "max_pairs", "values"] } else { ["min_items", "max_items", "items"] };
            (self.checks.min_items, self.checks.max_items) = (typed.count(fewest), typed.count(most));
            let is_plain = leaf.is_some_and(|leaf| !matches!(leaf.json_type(), JsonType::Any | JsonType::Unsigned));
            if is_plain && typed.flag("unique") {
                self.checks.list_type = Some(ListType::Set);
            }
            if let Some(element) = typed.nested(&[each]) {
                self.read_element(leaf, element);
            }
            if typed.flag("ignore_empty") {
                zero = Zero::Ignored;
            } else if self.checks.min_items > Some(0) {
                zero = Zero::Refused;
            }
            self.settle(typed);
        }
        self.settle(rules);
        zero
    }

    fn read_element(&mut self, leaf: Option<&Leaf>, mut rules: Rules) {
        // An element is always there.
        rules.required();
        let ignore = rules.ignore();
        let mut element = Self::default();
        let zero = element.read_one(leaf, rules);
        match ignore {
            IGNORE_ALWAYS => return,
            // A field that is zero can be left out, but an element cannot, so the checks would refuse too much.
            _ if ignore != IGNORE_NEVER || zero == Zero::Ignored => element.leave_unchecked(),
            _ => {}
        }
        self.checks = std::mem::take(&mut self.checks).over(element.checks);
        self.checked.extend(element.checked);
        self.unchecked.extend(element.unchecked);
    }

    fn settle(&mut self, rules: Rules) {
        let (read, unread) = rules.finish();
        self.checked.extend(read);
        self.unchecked.extend(unread);
    }

    /// For a field that the CRD shows in another form than the rules speak of.
    pub(crate) fn leave_unchecked(&mut self) {
        self.checks = Validation::default();
        self.unchecked.append(&mut self.checked);
    }
}

/// The rules on a message as a whole, none of which becomes a check.
pub fn of_message(descriptor: &MessageDescriptor) -> Vec<String> {
    let given = message(&descriptor.options(), "buf.validate.message").filter(|_| !is_disabled(descriptor));
    given.map(|given| Rules::new("", &given).finish().1).unwrap_or_default()
}

/// Whether one of its arms must be set.
pub fn is_required(oneof: &OneofDescriptor) -> bool {
    let options = oneof.options();
    let is_demanded = extension(&options, "validate.required") == Some(Value::Bool(true))
        || message(&options, "buf.validate.oneof").is_some_and(|given| Rules::new("", &given).flag("required"));
    is_demanded && !is_disabled(oneof.parent_message())
}

fn message(options: &DynamicMessage, name: &str) -> Option<DynamicMessage> {
    extension(options, name)?.as_message().cloned()
}

fn has_options(field: &FieldDescriptor) -> bool {
    ["buf.validate.field", "validate.rules"].iter().any(|name| extension(&field.options(), name).is_some())
}

fn is_disabled(descriptor: &MessageDescriptor) -> bool {
    let options = descriptor.options();
    ["validate.disabled", "validate.ignored"].iter().any(|name| extension(&options, name) == Some(Value::Bool(true)))
        || message(&options, "buf.validate.message").is_some_and(|given| Rules::new("", &given).flag("disabled"))
}

/// The fields that a message's `oneof` rule names are checked only when they are set.
fn is_in_oneof_rule(field: &FieldDescriptor) -> bool {
    let list = |holder: &DynamicMessage, name| {
        holder.get_field_by_name(name).and_then(|value| value.as_list().map(<[Value]>::to_vec)).unwrap_or_default()
    };
    let given = message(&field.parent_message().options(), "buf.validate.message");
    let groups = given.map(|given| list(&given, "oneof")).unwrap_or_default();
    let mut names = groups.iter().filter_map(Value::as_message).flat_map(|group| list(group, "fields"));
    names.any(|name| name.as_str() == Some(field.name()))
}

#[cfg(test)]
mod tests;
