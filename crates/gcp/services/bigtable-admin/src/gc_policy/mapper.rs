//! `spec.gcRules` is JSON in a string. It is read strictly, since a rule that is misread deletes the wrong cells.

use krmgen_kind::Scope;
use krmgen_kind::map::{from_proto, to_proto};
use krmgen_kind::serde_json::{self, Value, json};

use crate::pb::gc_rule::Rule;
use crate::pb::{ColumnFamily, GcRule, GcRuleIntersection, GcRuleUnion};

const FORMS: &str = r#"each rule must be {"max_age": DURATION}, {"max_version": NUMBER} or {"mode": "union" or "intersection", "rules": [RULES]}"#;

pub fn gc_rule_to_proto(scope: &Scope<'_>, text: &str, to: &mut ColumnFamily) {
    match serde_json::from_str(text) {
        Ok(json) => to.gc_rule = Some(scope.require(read(scope, &json), FORMS)),
        Err(_) if text.is_empty() => {}
        Err(error) => scope.fail(&format!("must be JSON: {error}")),
    }
}

pub fn gc_rule_from_proto(scope: &Scope<'_>, from: &ColumnFamily) -> Option<String> {
    Some(write(scope, from.gc_rule.as_ref().filter(|it| it.rule.is_some())?)?.to_string())
}

fn read(scope: &Scope<'_>, json: &Value) -> Option<GcRule> {
    let rules = || json["rules"].as_array()?.iter().map(|rule| read(scope, rule)).collect::<Option<Vec<_>>>();
    let mut keys: Vec<_> = json.as_object()?.keys().map(String::as_str).collect();
    keys.sort_unstable();
    let rule = match keys[..] {
        [] => None,
        ["max_age"] => Some(Rule::MaxAge(to_proto::duration(scope, &json["max_age"].as_str()?.to_owned()))),
        ["max_version"] => Some(Rule::MaxNumVersions(json["max_version"].as_i64()?.try_into().ok()?)),
        ["mode", "rules"] => Some(join(json["mode"].as_str()?, rules()?)?),
        // One rule needs no mode.
        ["rules"] => return <[_; 1]>::try_from(rules()?).ok().map(|[only]| only),
        _ => return None,
    };
    Some(GcRule { rule })
}

pub fn join(mode: &str, rules: Vec<GcRule>) -> Option<Rule> {
    match mode.to_ascii_lowercase().as_str() {
        "union" => Some(Rule::Union(GcRuleUnion { rules })),
        "intersection" => Some(Rule::Intersection(GcRuleIntersection { rules })),
        _ => None,
    }
}

fn write(scope: &Scope<'_>, rule: &GcRule) -> Option<Value> {
    let joined = |mode: &str, rules: &[GcRule]| {
        Some(json!({"mode": mode, "rules": rules.iter().map(|rule| write(scope, rule)).collect::<Option<Vec<_>>>()?}))
    };
    match &rule.rule {
        None => Some(json!({})),
        Some(Rule::MaxAge(age)) => Some(json!({"max_age": from_proto::duration(scope, age)?})),
        Some(Rule::MaxNumVersions(count)) => Some(json!({"max_version": count})),
        Some(Rule::Union(union)) => joined("union", &union.rules),
        Some(Rule::Intersection(intersection)) => joined("intersection", &intersection.rules),
    }
}
