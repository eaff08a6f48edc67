//! The faults file, and the flags.

use std::time::Duration;

use clap::Parser;
use krmgen_mock::{Code, Fault, Faults, FaultsError, MockArgs, Options, RateLimit};

fn read(text: &str) -> Result<Faults, FaultsError> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    Faults::read(file.path())
}

#[test]
fn the_example_in_the_manual_means_what_it_says() {
    let manual = include_str!("../../../../docs/mock.md");
    let example = manual.split_once("```yaml\n").unwrap().1.split_once("```").unwrap().0;
    let faults = vec![
        Fault { code: Some(Code::Unavailable), after_commit: true, ..Fault::once("CreateBook") },
        Fault {
            name: Some("shelves/sf*".into()),
            operation_duration: Some(Duration::from_mins(5)),
            ..Fault::on("*Shelf")
        },
        Fault {
            probability: Some(0.2),
            code: Some(Code::ResourceExhausted),
            retry_after: Some(Duration::from_millis(1500)),
            ..Fault::default()
        },
        Fault { rate_limit: Some(RateLimit { calls: 600, per: Duration::from_mins(1) }), ..Fault::default() },
    ];
    assert_eq!(read(example).unwrap(), Faults { seed: 7, faults });
    assert_eq!(read(&format!("\u{feff}{}", example.replace('\n', "\r\n"))).unwrap(), read(example).unwrap());
    assert_eq!(read("# none yet\n").unwrap(), Faults::default());
}

#[test]
fn every_mistake_is_named_with_its_line() {
    let text = "\
faults:
  - metod: GetBook
    code: 503
  - delay: 5
    probability: 20
  - method: GetBook
  - {hang: true, code: INTERNAL}
  - GetBook
  - rateLimit: 20
";
    let mistakes = read(text).unwrap_err().mistakes;
    let expected = [
        (2, "unknown key metod; did you mean method?"),
        (3, "code must be the name of a gRPC error code"),
        (4, "delay must be a number and a unit"),
        (5, "probability must be a number from 0 to 1, not 20"),
        (6, "this fault does nothing"),
        (7, "a call can fail in one way only"),
        (8, "expected a map"),
        (9, "rateLimit must be a number of calls and a period"),
    ];
    assert_eq!(mistakes.len(), expected.len());
    for (mistake, (line, start)) in mistakes.iter().zip(expected) {
        assert!(mistake.line == Some(line) && mistake.message.starts_with(start), "{mistake:?}");
    }
}

#[derive(Parser)]
struct Command {
    #[command(flatten)]
    mock: MockArgs,
}

#[test]
fn flags_become_options() {
    let parse = |flags: &str| Command::try_parse_from(format!("mock --listen 127.0.0.1:0 {flags}").split(' '));
    let options = Options::try_from(parse("--tls-cert c --tls-key k --project-numbers").unwrap().mock).unwrap();
    assert_eq!((options.tls.unwrap().key.to_str(), options.switches.project_numbers), (Some("k"), true));
    assert!(parse("--tls-cert c").is_err());
    let missing = Options::try_from(parse("--faults nowhere.yaml").unwrap().mock).unwrap_err();
    assert!(missing.to_string().starts_with("nowhere.yaml: cannot be read"), "{missing}");
}
