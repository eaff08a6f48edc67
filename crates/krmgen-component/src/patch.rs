//! Differences between JSON values.

use serde_json::{Map, Value};

/// Makes the change from `before` to `after` in `target`, which is the same thing with more fields or with fewer.
/// What did not change stays as `target` has it, or lacks it.
pub fn carry(target: &mut Value, before: &Value, after: &Value) {
    match (target, before, after) {
        _ if before == after => {}
        (Value::Object(target), Value::Object(before), Value::Object(after)) => {
            target.retain(|name, _| after.contains_key(name) || !before.contains_key(name));
            for (name, new) in after.iter().filter(|(name, new)| before.get(*name) != Some(new)) {
                carry(target.entry(name).or_insert(Value::Null), before.get(name).unwrap_or(&Value::Null), new);
            }
        }
        (Value::Array(target), Value::Array(before), Value::Array(after)) => {
            *target = after.iter().filter_map(|new| carry_element(target, before, new)).collect();
        }
        (target, _, after) => after.clone_into(target),
    }
}

/// None for an element that is unchanged, and that `target` lacks.
fn carry_element(target: &[Value], before: &[Value], new: &Value) -> Option<Value> {
    let Some(index) = before.iter().position(|old| old == new).or_else(|| namesake(before, new)) else {
        return Some(new.clone());
    };
    let old = &before[index];
    let held = if target.len() == before.len() {
        Some(index)
    } else {
        target.iter().position(|part| holds(old, part)).or_else(|| namesake(target, old))
    };
    let Some(held) = held else { return (old != new).then(|| new.clone()) };
    let mut element = target[held].clone();
    carry(&mut element, old, new);
    Some(element)
}

/// The only element with the same `name`.
fn namesake(list: &[Value], element: &Value) -> Option<usize> {
    let name = element.get("name")?;
    let mut found = (0..list.len()).filter(|index| list[*index].get("name") == Some(name));
    found.next().filter(|_| found.next().is_none())
}

/// Whether `whole` has all that `part` has.
pub fn holds(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Object(whole), Value::Object(part)) => {
            part.iter().all(|(name, part)| whole.get(name).is_some_and(|whole| holds(whole, part)))
        }
        _ => whole == part,
    }
}

/// The JSON merge patch that turns `before` into `after`.
pub fn merge_patch(before: &Value, after: &Value) -> Value {
    let (Value::Object(before), Value::Object(after)) = (before, after) else { return after.clone() };
    let removed = before.keys().filter(|name| !after.contains_key(*name)).map(|name| (name.clone(), Value::Null));
    let mut patch: Map<_, _> = removed.collect();
    for (name, new) in after.iter().filter(|(name, new)| before.get(*name) != Some(new)) {
        patch.insert(name.clone(), merge_patch(before.get(name).unwrap_or(&Value::Null), new));
    }
    patch.into()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_change_reaches_a_narrower_value_without_the_rest() {
        let before = json!({"size": 3, "theirs": 1, "list": [{"name": "theirs"}, {"name": "a", "default": 1}]});
        let after = json!({"size": 0, "theirs": 1, "list": [{"name": "theirs"}, {"name": "a", "default": 1, "x": 2}]});
        let mut ours = json!({"list": [{"name": "a"}]});
        carry(&mut ours, &before, &after);
        assert_eq!(ours, json!({"size": 0, "list": [{"name": "a", "x": 2}]}));
    }

    #[test]
    fn a_change_reaches_a_wider_value_and_keeps_the_rest() {
        let before = json!({"gone": 1, "list": [{"name": "a"}, {"name": "b"}]});
        let after = json!({"list": [{"name": "new"}, {"name": "b", "x": 2}]});
        let mut wide = json!({"gone": 1, "unknown": 1, "list": [{"name": "a", "u": 1}, {"name": "b", "u": 2}]});
        carry(&mut wide, &before, &after);
        assert_eq!(wide, json!({"unknown": 1, "list": [{"name": "new"}, {"name": "b", "u": 2, "x": 2}]}));
    }

    #[test]
    fn a_merge_patch_names_only_what_differs() {
        let patch = merge_patch(&json!({"a": 1, "b": {"c": 1, "d": 1}}), &json!({"a": 1, "b": {"c": 2}, "e": [1]}));
        assert_eq!(patch, json!({"b": {"c": 2, "d": null}, "e": [1]}));
    }
}
