//! See journals/bigtable-admin.md.

use krmgen_kind::Scope;
use krmgen_kind::hooks::{self, Context, Verb};
use krmgen_kind::map::to_proto;
use krmgen_kind::prost_reflect::DescriptorPool;
use krmgen_kind::serde_json::Value;
use prost_types::Duration;

use super::mapper::join;
use crate::pb::gc_rule::Rule;
use crate::pb::{ColumnFamily, GcRule, GcRuleIntersection, GcRuleUnion};

/// No family has this rule, so a spec with a mistake always differs, and comes before the guard.
const NEVER_HELD: Rule = Rule::MaxNumVersions(-1);

pub struct Hooks;

impl hooks::Hooks for Hooks {
    type Resource = ColumnFamily;

    fn normalize(&self, at: Context<'_>, desired: &mut ColumnFamily, _: Option<&ColumnFamily>) {
        let short = short_form(at.spec).unwrap_or(Some(NEVER_HELD));
        let given = short.map(|rule| GcRule { rule: Some(rule) }).or(desired.gc_rule.take());
        desired.gc_rule = given.map(|rule| if is_sound(&rule) { rule } else { GcRule { rule: Some(NEVER_HELD) } });
    }

    fn guard(
        &self,
        at: Context<'_>,
        _: Verb,
        desired: Option<&ColumnFamily>,
        _: Option<&ColumnFamily>,
    ) -> Result<(), String> {
        let Some(desired) = desired else { return Ok(()) };
        short_form(at.spec)?;
        if desired.gc_rule == Some(GcRule { rule: Some(NEVER_HELD) }) {
            return Err("no rule may be empty, and each age and count must be above 0".into());
        }
        Ok(())
    }
}

/// The rule that `maxAge`, `maxVersion` and `mode` give.
fn short_form(spec: &Value) -> Result<Option<Rule>, &'static str> {
    let list = |name: &str| spec[name].as_array().into_iter().flatten();
    let ages =
        list("maxAge").map(|it| age(it).ok_or("each of spec.maxAge needs either `days` or a `duration` such as 72h"));
    let counts = list("maxVersion").map(|it| count(it).ok_or("each of spec.maxVersion needs a `number` of 32 bits"));
    let mut rules = ages.chain(counts).collect::<Result<Vec<_>, _>>()?;
    if !rules.is_empty() && spec["gcRules"].as_str().is_some_and(|text| !text.is_empty()) {
        return Err("give either spec.gcRules, or spec.maxAge and spec.maxVersion");
    }
    if rules.len() < 2 {
        return Ok(rules.pop());
    }
    let rules = rules.into_iter().map(|rule| GcRule { rule: Some(rule) }).collect();
    let joined = join(spec["mode"].as_str().unwrap_or_default(), rules);
    joined.map(Some).ok_or("with several rules, spec.mode must be UNION or INTERSECTION")
}

fn age(entry: &Value) -> Option<Rule> {
    let mut age = Duration::default();
    match (entry["duration"].as_str().filter(|text| !text.is_empty()), entry["days"].as_i64().filter(|days| *days != 0))
    {
        (Some(text), None) => {
            Scope::run(&DescriptorPool::new(), "", &mut |scope| age = to_proto::duration(scope, &text.into())).ok()?;
        }
        (None, Some(days)) => age.seconds = days.checked_mul(24 * 60 * 60)?,
        _ => return None,
    }
    Some(Rule::MaxAge(age))
}

fn count(entry: &Value) -> Option<Rule> {
    entry["number"].as_i64()?.try_into().ok().map(Rule::MaxNumVersions)
}

/// An intersection of nothing, like an age or a count of 0, could match every cell.
fn is_sound(rule: &GcRule) -> bool {
    match &rule.rule {
        None => false,
        Some(Rule::MaxAge(age)) => (age.seconds, age.nanos) > (0, 0),
        Some(Rule::MaxNumVersions(count)) => *count > 0,
        Some(Rule::Union(GcRuleUnion { rules }) | Rule::Intersection(GcRuleIntersection { rules })) => {
            !rules.is_empty() && rules.iter().all(is_sound)
        }
    }
}
