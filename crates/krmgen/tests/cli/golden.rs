//! Expected output that is kept in files.

use std::fs;
use std::path::Path;

pub fn is_rewriting() -> bool {
    std::env::var_os("WRITE_GOLDEN_OUTPUT").is_some_and(|value| value == "1")
}

/// What is wrong with the file, unless it holds `actual` or is being rewritten.
pub fn mismatch(path: &Path, actual: &str) -> Option<String> {
    let golden = fs::read_to_string(path).unwrap_or_default();
    if golden == actual {
        return None;
    }
    if is_rewriting() {
        fs::write(path, actual).unwrap();
        return None;
    }
    let only_in = |text: &str, other: &str, sign: &str| {
        let lines = text.lines().filter(|line| !other.lines().any(|same| same == *line));
        lines.map(|line| [sign, line, "\n"].concat()).collect::<String>()
    };
    let (gone, new) = (only_in(&golden, actual, "- "), only_in(actual, &golden, "+ "));
    Some(format!("{} is stale; WRITE_GOLDEN_OUTPUT=1 rewrites it\n{gone}{new}", path.display()))
}
