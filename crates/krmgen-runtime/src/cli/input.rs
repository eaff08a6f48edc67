//! Reads a file that a flag names, or standard input for `-`.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use krmgen_yaml::Document;

/// What messages call the file, and its bytes.
pub fn open(path: &Path) -> (String, io::Result<Box<dyn Read>>) {
    if path == Path::new("-") {
        return ("<stdin>".to_owned(), Ok(Box::new(io::stdin().lock())));
    }
    (path.display().to_string(), File::open(path).map(|file| Box::new(file) as _))
}

pub fn located(file: &str, error: &krmgen_yaml::Error) -> String {
    match error.line() {
        Some(line) => format!("{file}:{line}: {error}"),
        None => format!("{file}: {error}"),
    }
}

/// The error names the file and line.
pub fn read_documents(path: &Path) -> Result<(String, Vec<Document>), String> {
    let (file, input) = open(path);
    let documents = input.map_err(Into::into).and_then(krmgen_yaml::read).map_err(|error| located(&file, &error))?;
    Ok((file, documents))
}
