//! Where in a proto the compiler found a mistake.

use miette::{Diagnostic, LabeledSpan};

use crate::diagnostic::Label;

/// Empty for a file that has no source, as in a descriptor set.
pub fn labels(error: &protox::Error) -> Vec<Label> {
    let locate = |span: LabeledSpan| {
        let at = error.source_code()?.read_span(span.inner(), 0, 0).ok()?;
        let text = span.label().map(str::to_owned);
        Some(Label { line: at.line() + 1, column: at.column(), length: span.len(), text })
    };
    error.labels().into_iter().flatten().filter_map(locate).collect()
}
