//! Round-trip fuzzing: spec and status each go proto, KRM, JSON, KRM, proto, and the JSON must fit the CRD.
//!
//! Fields come from the descriptors and not from the generator's model, so a field that nobody declared fails.

mod declarations;
mod generate;
mod leaves;
mod plan;
mod scalars;
mod schema;
mod strategy;
mod well_known;

use std::fmt;

use declarations::Declarations;
use krmgen_definition::Definition;
use krmgen_kind::{FieldError, Kind, Mapper, Part};
use plan::Plan;
use proptest::test_runner::{Config, RngAlgorithm, TestCaseError, TestError, TestRng, TestRunner};
use prost::Message;
use prost_reflect::{DynamicMessage, ReflectMessage};
use serde_json::Value;
use sha2::{Digest, Sha256};
use strategy::Messages;

/// How much to fuzz.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The same seed gives the same messages.
    pub seed: u64,
    /// Random messages for each of spec and status. Every field also gets one message that is built around it.
    pub cases: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { seed: 1, cases: 200 }
    }
}

/// Why a kind did not pass.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "a variant's fields are the blanks of its message")]
pub enum Failure {
    /// The kind's definition, descriptors and CRD do not agree.
    #[error("the kind's generated files do not agree: {cause}; run `krmgen generate`")]
    Inconsistent { cause: String },
    /// The protos have fields that the fuzzer does not declare.
    #[error(
        "the fuzzer does not declare {}\nRun `krmgen generate` to map new fields. {}",
        paths.join(", "), Omission(paths)
    )]
    Undeclared { paths: Vec<String> },
    /// The fuzzer declares fields that the protos lack.
    #[error("the fuzzer declares fields that the protos lack: {}; run `krmgen generate`", fields.join(", "))]
    Stale { fields: Vec<String> },
    /// A message did not survive being mapped to KRM and back.
    #[error("the {} round trip fails: {fault}\nSmallest input: {input}\nSeed: KRMGEN_FUZZ_SEED={seed}", part.key())]
    RoundTrip { part: Part, fault: String, input: String, seed: u64 },
}

/// Holds the kind's mappers to its declarations and to `crd`.
pub fn check(kind: &dyn Kind, crd: &Value, settings: Settings) -> Result<(), Failure> {
    let definition: Definition = serde_json::from_str(kind.definition()).map_err(inconsistent)?;
    let pool = krmgen_definition::descriptor_pool(kind.descriptors()).map_err(inconsistent)?;
    let resource = pool.get_message_by_name(&definition.message);
    let resource = resource.ok_or_else(|| inconsistent(format!("its descriptors lack {}", definition.message)))?;
    let version = kind.names().version;
    let schema = schema::of_version(crd, version).ok_or_else(|| inconsistent(format!("its CRD lacks {version}")))?;

    let declarations = Declarations::new(&kind.fuzzer());
    declarations.verify(&resource)?;
    [Part::Spec, Part::Status].into_iter().try_for_each(|part| {
        let plan = Plan::new(&resource, &declarations, part);
        RoundTrip { part, plan, mapper: kind.mapper(part), schema: &schema["properties"][part.key()] }.fuzz(settings)
    })
}

fn inconsistent(cause: impl fmt::Display) -> Failure {
    Failure::Inconsistent { cause: cause.to_string() }
}

struct RoundTrip<'a> {
    part: Part,
    plan: Plan,
    mapper: &'a dyn Mapper,
    schema: &'a Value,
}

impl RoundTrip<'_> {
    fn fuzz(&self, Settings { seed, cases }: Settings) -> Result<(), Failure> {
        let routes = self.plan.routes();
        let config = Config {
            cases: cases.saturating_add(routes.len().try_into().unwrap_or(u32::MAX)),
            max_shrink_iters: 10_000,
            failure_persistence: None,
            ..Config::default()
        };
        let random = TestRng::from_seed(RngAlgorithm::XorShift, &Sha256::digest(seed.to_le_bytes())[..16]);
        let outcome = TestRunner::new_with_rng(config, random)
            .run(&Messages::new(&self.plan, routes), |input| self.run(&input).map_err(TestCaseError::fail));
        outcome.map_err(|error| match error {
            TestError::Fail(fault, input) => {
                Failure::RoundTrip { part: self.part, fault: fault.to_string(), input: leaves::show(&input), seed }
            }
            TestError::Abort(reason) => inconsistent(reason),
        })
    }

    fn run(&self, input: &DynamicMessage) -> Result<(), String> {
        let descriptor = input.descriptor();
        let pool = descriptor.parent_pool();
        let json = self.mapper.to_json(pool, &input.encode_to_vec()).map_err(|errors| refused("to KRM", &errors))?;
        schema::check(self.schema, &json, self.part.key())
            .map_err(|misfit| format!("{misfit}\nKRM: {json}\nMake the mapper write what the CRD declares."))?;
        let output = self.mapper.to_proto(pool, &json);
        let output = output.map_err(|errors| format!("{}\nKRM: {json}", refused("back to proto", &errors)))?;
        let output = DynamicMessage::decode(descriptor, output.as_slice()).map_err(|error| error.to_string())?;
        match leaves::difference(input, &output, self.part, &self.plan) {
            Some(difference) => Err(format!(
                "{difference}\nKRM: {json}\nCorrect the mapper. {}",
                Omission(std::slice::from_ref(&difference.field))
            )),
            None => Ok(()),
        }
    }
}

fn refused(direction: &str, errors: &[FieldError]) -> String {
    let errors: Vec<_> = errors.iter().map(ToString::to_string).collect();
    format!("mapping {direction} reports {}", errors.join("; "))
}

/// The configuration that settles a failure of these proto paths.
struct Omission<'a>(&'a [String]);

impl fmt::Display for Omission<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("To leave a field out, add this under `fields:` in resource.yaml:")?;
        self.0.iter().try_for_each(|path| write!(f, "\n  {path}: {{omit: internal, because: REASON}}"))
    }
}

fn child_path(parent: &str, name: &str) -> String {
    if parent.is_empty() { name.to_owned() } else { format!("{parent}.{name}") }
}
