//! Markdown in which a proto's comment stays text.

/// On one line. Code spans are kept, and outside them nothing makes HTML, a link or a heading.
pub fn text(comment: &str) -> String {
    let line = comment.split_whitespace().collect::<Vec<_>>().join(" ");
    let are_paired = line.matches('`').count().is_multiple_of(2) && !line.contains("``");
    let (mut escaped, mut in_code) = (String::new(), false);
    for character in line.chars() {
        if character == '`' && are_paired {
            in_code = !in_code;
        } else if !in_code && "\\`*_<>[]#&~".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

pub fn code(content: &str) -> String {
    let (fence, content) = (fence(content, 1), content.replace('\n', " "));
    let margin = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{margin}{content}{margin}{fence}")
}

/// More backticks than `content` has in a row.
pub fn fence(content: &str, least: usize) -> String {
    let longest = content.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

pub fn table<const N: usize>(head: [&str; N], rows: Vec<[String; N]>) -> String {
    let line = |cells: [String; N]| format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "));
    let rule = format!("|{}\n", "---|".repeat(N));
    [line(head.map(str::to_owned)), rule].into_iter().chain(rows.into_iter().map(line)).collect()
}
