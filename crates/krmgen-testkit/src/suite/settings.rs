//! What the environment says about a run.

use std::env::{self, VarError};
use std::str::FromStr;

use krmgen_definition::Transport;

use crate::fuzz;

pub(super) struct Settings {
    pub fuzz: fuzz::Settings,
    pub shard: Shard,
    pub goldens: Goldens,
    pub crash: Crash,
    /// None for the one that each service has.
    pub transport: Option<Transport>,
    /// In place of the mock.
    pub service: Option<RealService>,
}

/// What to do about goldens.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Goldens {
    /// Compare, but record those of a fixture that has none.
    Compare,
    Require,
    Rewrite,
}

pub(super) struct Crash {
    /// Whether the explorer runs with no filter that asks for it.
    pub always: bool,
    /// Only the crashes after writes.
    pub quick: bool,
    /// A kind with no fixture of this name has its first one explored.
    pub fixture: String,
}

pub(super) struct RealService {
    /// None for the host that each kind declares.
    pub endpoint: Option<String>,
    pub manager_args: Vec<String>,
}

impl Settings {
    pub fn from_environment() -> Result<Self, BadSetting> {
        let defaults = fuzz::Settings::default();
        let fuzz = fuzz::Settings {
            seed: setting("KRMGEN_FUZZ_SEED", "a whole number")?.unwrap_or(defaults.seed),
            cases: setting("KRMGEN_FUZZ_CASES", "a whole number")?.unwrap_or(defaults.cases),
        };
        let goldens = match (switch("WRITE_GOLDEN_OUTPUT")?, switch("KRMGEN_REQUIRE_GOLDENS")?) {
            (true, _) => Goldens::Rewrite,
            (false, true) => Goldens::Require,
            (false, false) => Goldens::Compare,
        };
        let arguments: String = setting("KRMGEN_E2E_MANAGER_ARGS", "text")?.unwrap_or_default();
        let service = setting("KRMGEN_E2E_ENDPOINT", "a URL, or `declared`")?.map(|endpoint: String| RealService {
            endpoint: (endpoint != "declared").then_some(endpoint),
            manager_args: arguments.split_whitespace().map(str::to_owned).collect(),
        });
        let shard = setting("KRMGEN_SHARD", "i/n, with i from 1 to n")?.unwrap_or(Shard::ALL);
        let crash = Crash {
            always: switch("KRMGEN_CRASH")?,
            quick: switch("KRMGEN_CRASH_QUICK")?,
            fixture: setting("KRMGEN_CRASH_FIXTURE", "text")?.unwrap_or_else(|| "full".to_owned()),
        };
        let (variable, expected) = ("KRMGEN_TRANSPORT", "grpc or rest");
        let transport = match setting::<String>(variable, expected)?.as_deref() {
            None => None,
            Some("grpc") => Some(Transport::Grpc),
            Some("rest") => Some(Transport::Rest),
            Some(_) => return Err(BadSetting { variable, expected }),
        };
        Ok(Self { fuzz, shard, goldens, crash, transport, service })
    }

    /// What makes a manager use the transport that was asked for.
    pub fn transport_args(&self) -> &'static [&'static str] {
        match self.transport {
            None => &[],
            Some(Transport::Grpc) => &["--transport", "grpc"],
            Some(Transport::Rest) => &["--transport", "rest"],
        }
    }
}

fn switch(variable: &'static str) -> Result<bool, BadSetting> {
    let expected = "0 or 1";
    match setting(variable, expected)? {
        None | Some(0_u8) => Ok(false),
        Some(1) => Ok(true),
        Some(_) => Err(BadSetting { variable, expected }),
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{variable} must be {expected}")]
pub(super) struct BadSetting {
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
pub(super) struct Shard {
    number: usize,
    count: usize,
}

impl Shard {
    const ALL: Self = Self { number: 1, count: 1 };

    pub fn pick<T>(self, all: &[T]) -> impl Iterator<Item = &T> {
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
