//! Expected output that is kept in files.

use std::fs;
use std::path::Path;

use similar::TextDiff;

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
    let lines = TextDiff::from_lines(golden.as_str(), actual);
    Some(format!("{} is stale; WRITE_GOLDEN_OUTPUT=1 rewrites it\n{}", path.display(), lines.unified_diff()))
}
