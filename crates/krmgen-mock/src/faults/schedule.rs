//! Decides which faults strike a call.

use std::collections::HashMap;
use std::time::Instant;

use krmgen_definition::Container;

use super::{Fault, Faults};
use crate::catalog::Catalog;
use crate::wildcard::matches;
use crate::{Error, stable};

/// The faults that strike one call.
#[derive(Default)]
pub struct Injected(Vec<Fault>);

impl Injected {
    pub fn iter(&self) -> impl Iterator<Item = &Fault> {
        self.0.iter()
    }

    pub fn first<T>(&self, setting: impl Fn(&Fault) -> Option<T>) -> Option<T> {
        self.0.iter().find_map(setting)
    }
}

#[derive(Default)]
pub struct Schedule {
    seed: u64,
    /// Each with the `skip` and `count` that it has left.
    faults: Vec<Fault>,
    /// Counted for each fault, method and name, so that a seed gives the same luck however calls interleave.
    draws: HashMap<String, u64>,
    /// For each rate limit, service and project: when its first period began, which period it is in, and the calls so far.
    quotas: HashMap<(usize, String, String), (Instant, u128, u32)>,
}

impl Schedule {
    pub fn new(Faults { seed, faults }: Faults, catalog: &Catalog) -> Result<Self, Error> {
        for pattern in faults.iter().filter_map(|fault| fault.method.as_ref()) {
            if !catalog.methods().any(|method| matches_method(pattern, method)) {
                let example = krmgen_yaml::closest(pattern, catalog.methods().map(short));
                let example = example.or_else(|| catalog.methods().next().map(short)).unwrap_or_default().to_owned();
                return Err(Error::FaultMethod { method: pattern.clone(), example });
            }
        }
        Ok(Self { seed, faults, ..Self::default() })
    }

    pub fn strike(&mut self, service: &str, method: &str, name: &str) -> Injected {
        let mut injected = Vec::new();
        for (index, fault) in self.faults.iter_mut().enumerate() {
            let matching = fault.method.as_ref().is_none_or(|pattern| matches_method(pattern, method))
                && fault.name.as_ref().is_none_or(|pattern| matches(pattern, name));
            if !matching || fault.count == Some(0) {
                continue;
            }
            if fault.skip > 0 {
                fault.skip -= 1;
                continue;
            }
            if let Some(probability) = fault.probability {
                let key = format!("{} {index} {method} {name}", self.seed);
                let draw = self.draws.entry(key.clone()).or_default();
                *draw += 1;
                let luck = u32::try_from(stable::hash(&[&key, &draw.to_string()]) % 1_000_000).unwrap_or_default();
                if f64::from(luck) >= probability * 1e6 {
                    continue;
                }
            }
            let struck = match fault.rate_limit {
                None => fault.clone(),
                Some(limit) => {
                    let (project, now) = (project_of(name), Instant::now());
                    let key = (index, service.to_owned(), project.to_owned());
                    let (start, period, calls) = self.quotas.entry(key).or_insert((now, 0, 0));
                    let current = (now - *start).as_nanos() / limit.per.as_nanos().max(1);
                    *calls = if std::mem::replace(period, current) == current { calls.saturating_add(1) } else { 1 };
                    if *calls <= limit.calls {
                        continue;
                    }
                    fault.over_limit(limit, (service, project))
                }
            };
            fault.count = fault.count.map(|count| count - 1);
            if injected.push_mut(struck).fails_call() {
                break;
            }
        }
        Injected(injected)
    }
}

/// The project, folder or organization that a name begins with. Names that have none share a quota.
fn project_of(name: &str) -> &str {
    let has_one = name.split('/').next().is_some_and(|first| Container::ALL.iter().any(|it| it.collection() == first));
    let end = name.match_indices('/').nth(1).map_or(name.len(), |(end, _)| end);
    if has_one { &name[..end] } else { "the caller" }
}

fn short(method: &str) -> &str {
    method.rsplit('.').next().unwrap_or_default()
}

fn matches_method(pattern: &str, method: &str) -> bool {
    matches(pattern, method) || matches(pattern, short(method))
}
