//! Errors and warnings on standard error. Scripts read the `error:` and `help:` lines, so those are never wrapped.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anstyle::{AnsiColor, Style};
use krmgen_model::Diagnostic;
use krmgen_model::config::{Config, UserFiles};

use crate::error::Error;
use crate::snippet;

/// No source that a person wrote is larger.
const MOST_BYTES: u64 = 16 << 20;

pub fn error(project: &Path, error: &Error) {
    let Error::Input(diagnostics) = error else {
        return eprintln!("{} {error}", paint("error:", AnsiColor::Red));
    };
    for diagnostic in &diagnostics.0 {
        say("error:", AnsiColor::Red, diagnostic);
        let source = diagnostic.place.line.and_then(|_| source(project, &diagnostic.place.file));
        eprint!("{}", source.and_then(|text| snippet::render(diagnostic, &text, has_colour())).unwrap_or_default());
    }
}

pub fn warning(diagnostic: &Diagnostic) {
    say("warning:", AnsiColor::Yellow, diagnostic);
}

fn say(level: &str, colour: AnsiColor, Diagnostic { place, cause, remedy, .. }: &Diagnostic) {
    eprintln!("{} {place}: {cause}\n  {} {remedy}", paint(level, colour), paint("help:", AnsiColor::Cyan));
}

/// On a terminal, unless `NO_COLOR` is set.
fn has_colour() -> bool {
    anstream::AutoStream::choice(&std::io::stderr()) != anstream::ColorChoice::Never
}

fn paint(text: &str, colour: AnsiColor) -> String {
    let style = if has_colour() { colour.on_default().bold() } else { Style::new() };
    format!("{style}{text}{style:#}")
}

/// A file is named from the project's root, as it was on the command line, or as a proto is imported.
fn source(project: &Path, file: &str) -> Option<String> {
    let imported = || {
        let config = Config::parse(&UserFiles::read(project).ok()?).ok()?;
        config.project.protos.paths.iter().map(|folder| project.join(folder).join(file)).find(|path| path.is_file())
    };
    let path = [project.join(file), file.into()].into_iter().find(|path| path.is_file()).or_else(imported)?;
    let mut text = String::new();
    File::open(path).ok()?.take(MOST_BYTES).read_to_string(&mut text).ok()?;
    Some(text)
}
