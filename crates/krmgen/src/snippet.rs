//! The lines around a mistake, with the mistake underlined.

use std::fmt;

use krmgen_model::{Diagnostic, Label};
use miette::{GraphicalReportHandler, GraphicalTheme, LabeledSpan, NamedSource, SourceCode};

/// A line that is longer, as in minified JSON, would bury the message.
const LONGEST_LINE: usize = 500;

/// None if `source` has no such line, or nothing on it that is worth showing.
pub fn render(diagnostic: &Diagnostic, source: &str, colour: bool) -> Option<String> {
    let source = printable(source.trim_start_matches('\u{feff}'));
    let lines: Vec<_> = source.split_inclusive('\n').collect();
    let whole_line = || {
        let line = diagnostic.place.line?;
        let text = lines.get(line.checked_sub(1)?)?;
        Some(Label { line, column: text.len() - text.trim_start().len(), length: text.trim().len(), text: None })
    };
    let labels = if diagnostic.labels.is_empty() { vec![whole_line()?] } else { diagnostic.labels.clone() };
    let span = |label: Label| {
        let (before, rest) = lines.split_at_checked(label.line.checked_sub(1)?)?;
        let marked = rest.first()?.trim_end().get(label.column..)?;
        let marked = marked.get(..label.length.min(marked.len()))?;
        let offset = before.iter().map(|line| line.len()).sum::<usize>() + label.column;
        Some(LabeledSpan::new(label.text, offset, marked.len()))
    };
    let labels: Vec<_> = labels.into_iter().filter_map(span).collect();

    let theme = if colour { GraphicalTheme::unicode() } else { GraphicalTheme::none() };
    let corner = format!("{}{}", theme.characters.ltop, theme.characters.hbar);
    let (snippet, mut text) =
        (Snippet { source: NamedSource::new(&diagnostic.place.file, source.clone()), labels }, String::new());
    GraphicalReportHandler::new_themed(theme).render_report(&mut text, &snippet).ok()?;
    // miette starts with a headline of its own, which it would wrap.
    let shown: Vec<_> = text.lines().skip_while(|line| !line.contains(&corner)).map(str::trim_end).collect();
    (!shown.is_empty() && shown.iter().all(|line| line.len() <= LONGEST_LINE)).then(|| shown.join("\n") + "\n")
}

/// The text without what could steer a terminal. Each byte keeps its offset.
fn printable(text: &str) -> String {
    let steers = |c: char| {
        c.is_control() && !c.is_ascii_whitespace() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let mut printable = String::new();
    for c in text.chars() {
        match c {
            '\r' | '\u{c}' => printable.push(' '),
            c if steers(c) => printable.extend(std::iter::repeat_n('?', c.len_utf8())),
            c => printable.push(c),
        }
    }
    printable
}

#[derive(Debug)]
struct Snippet {
    source: NamedSource<String>,
    labels: Vec<LabeledSpan>,
}

impl fmt::Display for Snippet {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ok(())
    }
}

impl std::error::Error for Snippet {}

impl miette::Diagnostic for Snippet {
    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(&self.source)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.labels.iter().cloned()))
    }
}
