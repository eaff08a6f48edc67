//! Bad input. Each file in `diagnostics/` is a case: a command, files to lay over the library project, and what
//! the command must print. It must also exit with 2 and change nothing.

use std::fs;
use std::path::Path;

use crate::golden;
use crate::project::Project;

const OUTPUT: &str = "-- stderr --\n";

/// The case's file as it should be.
fn run_case(library: &Project, text: &str) -> String {
    let input = text.split(OUTPUT).next().unwrap();
    let mut sections = input.split("\n-- ");
    let command = sections.next().unwrap().trim_end().strip_prefix("$ krmgen ").unwrap();
    let project = library.copy();
    for section in sections {
        let (path, content) = section.split_once(" --\n").unwrap();
        project.write(path, &format!("{}\n", content.trim_end()));
    }
    let run = project.run_untouched(&command.split(' ').collect::<Vec<_>>()).exits(2);
    assert_eq!(run.stdout, "", "{command}");
    let count = |start: &str| run.stderr.lines().filter(|line| line.starts_with(start)).count();
    assert!(count("error: ") > 0 && count("error: ") == count("  help: "), "{}", run.stderr);
    format!("{input}{OUTPUT}{}", run.stderr)
}

#[test]
fn each_mistake_gets_its_place_cause_and_remedy() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/diagnostics");
    let cases: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!cases.is_empty());
    let library = Project::library();
    let mismatch = |path: &Path| golden::mismatch(path, &run_case(&library, &fs::read_to_string(path).unwrap()));
    let mismatches: Vec<_> = cases.iter().filter_map(|path| mismatch(path)).collect();
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}
