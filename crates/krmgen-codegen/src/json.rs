//! JSON that is short and reviews well: whatever fits on a line stands on one.

use serde_json::Value;

use crate::MARK;

const WIDTH: usize = 160;

/// An object, with the generator's mark as its first member.
pub fn marked(object: &Value) -> String {
    let mut text = String::new();
    write(object, 0, &mut text);
    format!("{{\"//\": \"{MARK}\",{}\n", &text[1..])
}

fn write(value: &Value, depth: usize, text: &mut String) {
    let compact = value.to_string();
    let (brackets, members): (_, Vec<_>) = match value {
        _ if depth > 0 && compact.len() + 2 * depth <= WIDTH => return text.push_str(&compact),
        Value::Array(items) => (['[', ']'], items.iter().map(|item| (String::new(), item)).collect()),
        Value::Object(members) => (
            ['{', '}'],
            members.iter().map(|(key, member)| (format!("{}: ", Value::from(key.as_str())), member)).collect(),
        ),
        _ => return text.push_str(&compact),
    };
    text.push(brackets[0]);
    for (index, (key, member)) in members.into_iter().enumerate() {
        text.extend([if index == 0 { "\n" } else { ",\n" }, &"  ".repeat(depth + 1), &key]);
        write(member, depth + 1, text);
    }
    text.extend(["\n", &"  ".repeat(depth)]);
    text.push(brackets[1]);
}
