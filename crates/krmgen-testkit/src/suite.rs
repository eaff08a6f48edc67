//! The one test target of a project.

use std::env::{self, VarError};
use std::path::PathBuf;
use std::process::ExitCode;
use std::str::FromStr;

use krmgen_kind::Kind;
use libtest_mimic::{Arguments, Failed, Trial};
use serde_json::Value;

use crate::fuzz;

/// A project under test.
pub struct Project {
    /// The folder of `krmgen.yaml`.
    pub root: PathBuf,
    /// The manager's binary.
    pub manager: PathBuf,
    pub kinds: Vec<Subject>,
}

/// A kind under test.
#[derive(Clone, Copy)]
pub struct Subject {
    pub kind: &'static dyn Kind,
    /// The folder of its `resource.yaml`, from the project's root.
    pub folder: &'static str,
}

/// Runs the tests that the command line selects, as the standard harness would.
pub fn main(project: &Project) -> ExitCode {
    let arguments = Arguments::from_args();
    match trials(project) {
        Ok(trials) => libtest_mimic::run(&arguments, trials).exit_code(),
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn trials(project: &Project) -> Result<Vec<Trial>, BadSetting> {
    let defaults = fuzz::Settings::default();
    let settings = fuzz::Settings {
        seed: setting("KRMGEN_FUZZ_SEED", "a whole number")?.unwrap_or(defaults.seed),
        cases: setting("KRMGEN_FUZZ_CASES", "a whole number")?.unwrap_or(defaults.cases),
    };
    let shard: Shard = setting("KRMGEN_SHARD", "i/n, with i from 1 to n")?.unwrap_or(Shard::ALL);
    Ok(shard.pick(&project.kinds).map(|subject| fuzz_trial(project, subject, settings)).collect())
}

fn fuzz_trial(project: &Project, subject: &Subject, settings: fuzz::Settings) -> Trial {
    let kind = subject.kind;
    let folder = project.root.join(subject.folder);
    Trial::test(format!("fuzz::{}", kind.names().kind), move || Ok(fuzz::check(kind, &crd(folder)?, settings)?))
}

fn crd(mut path: PathBuf) -> Result<Value, Failed> {
    path.push("crd.generated.yaml");
    let failed = |cause: String| format!("cannot read {}: {cause}; run `krmgen generate`", path.display());
    let text = std::fs::read_to_string(&path).map_err(|error| failed(error.to_string()))?;
    let documents = krmgen_yaml::parse(&text).map_err(|error| failed(error.to_string()))?;
    Ok(documents.into_iter().next().ok_or_else(|| failed("it is empty".to_owned()))?.value)
}

#[derive(Debug, thiserror::Error)]
#[error("{variable} must be {expected}")]
struct BadSetting {
    variable: &'static str,
    expected: &'static str,
}

fn setting<T: FromStr>(variable: &'static str, expected: &'static str) -> Result<Option<T>, BadSetting> {
    match env::var(variable) {
        Err(VarError::NotPresent) => Ok(None),
        Ok(text) if text.is_empty() => Ok(None),
        text => text.ok().and_then(|text| text.parse().ok()).map(Some).ok_or(BadSetting { variable, expected }),
    }
}

/// Every `count`th kind, from the `number`th.
#[derive(Clone, Copy)]
struct Shard {
    number: usize,
    count: usize,
}

impl Shard {
    const ALL: Self = Self { number: 1, count: 1 };

    fn pick<T>(self, all: &[T]) -> impl Iterator<Item = &T> {
        all.iter().skip(self.number - 1).step_by(self.count)
    }
}

impl FromStr for Shard {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let (number, count) = text.split_once('/').ok_or(())?;
        let shard = Self { number: number.parse().map_err(drop)?, count: count.parse().map_err(drop)? };
        (1..=shard.count).contains(&shard.number).then_some(shard).ok_or(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_divide_the_kinds_between_them() {
        let pick = |shard: &str| shard.parse::<Shard>().unwrap().pick(&['a', 'b', 'c', 'd']).collect::<String>();
        assert_eq!([pick("1/3"), pick("2/3"), pick("3/3")], ["ad", "b", "c"]);
        for bad in ["0/3", "4/3", "1/0", "1", "a/b"] {
            assert!(bad.parse::<Shard>().is_err(), "{bad}");
        }
    }
}
