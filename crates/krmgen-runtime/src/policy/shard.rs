//! Which objects one of several managers reconciles. Each still watches them all, to know who owns what.

use std::fmt::Write;
use std::str::FromStr;

use sha2::{Digest, Sha256};

use crate::k8s::Object;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Shard {
    /// Reconcile only this share of the namespaces, such as 1/3, 2/3 or 3/3
    #[arg(long = "shard", value_name = "NUMBER/COUNT", conflicts_with = "namespace")]
    share: Option<Share>,
    /// Reconcile only the objects whose labels match: KEY=VALUE, KEY!=VALUE, KEY or !KEY, joined by commas
    #[arg(short = 'l', long, value_name = "LABELS", value_delimiter = ',')]
    selector: Vec<Requirement>,
}

#[derive(Clone, Copy, Debug)]
struct Share {
    number: u32,
    count: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Requirement {
    key: String,
    /// None stands for any.
    value: Option<String>,
    wanted: bool,
}

/// The same in every release, or an upgrade would give a namespace two managers.
fn stable_hash(text: &str) -> u32 {
    Sha256::digest(text).iter().take(4).fold(0, |hash, byte| hash << 8 | u32::from(*byte))
}

impl Shard {
    pub fn holds(&self, object: &Object) -> bool {
        let in_share =
            |share: Share| stable_hash(object.namespace().unwrap_or_default()) % share.count + 1 == share.number;
        let meets = |Requirement { key, value, wanted }: &Requirement| {
            let label = object.0["metadata"]["labels"][key].as_str();
            label.is_some_and(|label| value.as_ref().is_none_or(|value| value == label)) == *wanted
        };
        self.share.is_none_or(in_share) && self.selector.iter().all(meets)
    }

    /// What tells its Lease from those of other shards.
    pub fn suffix(&self) -> String {
        let mut suffix = self.share.map(|Share { number, count }| format!("-{number}-of-{count}")).unwrap_or_default();
        let spell = |Requirement { key, value, wanted }: &Requirement| match value {
            Some(value) => format!("{key}{}={value}", if *wanted { "" } else { "!" }),
            None => format!("{}{key}", if *wanted { "" } else { "!" }),
        };
        let mut terms: Vec<_> = self.selector.iter().map(spell).collect();
        terms.sort();
        if !terms.is_empty() {
            write!(suffix, "-{:08x}", stable_hash(&terms.join(","))).ok();
        }
        suffix
    }
}

impl FromStr for Share {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse =
            |(number, count): (&str, &str)| Some(Self { number: number.parse().ok()?, count: count.parse().ok()? });
        let share = text.split_once('/').and_then(parse).filter(|share| (1..=share.count).contains(&share.number));
        share.ok_or("expected a number from 1 to the count, as in 2/3")
    }
}

impl FromStr for Requirement {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        let (key, value, wanted) = match (text.split_once("!="), text.split_once('='), text.strip_prefix('!')) {
            (Some((key, value)), ..) => (key, Some(value), false),
            (_, Some((key, value)), _) => (key, Some(value.strip_prefix('=').unwrap_or(value)), true),
            (.., Some(key)) => (key, None, false),
            _ => (text, None, true),
        };
        let is_plain = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c));
        if key.is_empty() || !is_plain(key) || !value.is_none_or(is_plain) {
            return Err("expected KEY=VALUE, KEY!=VALUE, KEY or !KEY");
        }
        Ok(Self { key: key.to_owned(), value: value.map(str::to_owned), wanted })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn selecting(text: &str) -> Shard {
        Shard { share: None, selector: text.split(',').map(|part| part.parse().unwrap()).collect() }
    }

    #[test]
    fn a_selector_and_its_opposite_divide_the_objects() {
        let objects = [json!({"tier": "gold"}), json!({"tier": "tin"}), json!(null)];
        let objects = objects.map(|labels| Object(json!({"metadata": {"labels": labels}})));
        let held = |text| objects.each_ref().map(|object| selecting(text).holds(object));
        assert_eq!(held("tier=gold"), [true, false, false]);
        assert_eq!(held("tier!=gold"), [false, true, true]);
        assert_eq!(held("tier,tier!=gold"), [false, true, false]);
        assert_eq!(held("!tier"), [false, false, true]);
        assert!("tier in (gold)".parse::<Requirement>().is_err());
        assert_eq!(selecting("a,b==c").suffix(), selecting("b=c, a").suffix());
        assert_ne!(selecting("a").suffix(), selecting("!a").suffix());
    }

    #[test]
    fn the_shard_of_a_namespace_never_changes() {
        // SHA-256 of "default" starts 37a8eec1, which leaves 1 when divided by 4.
        let object = Object(json!({"metadata": {"namespace": "default"}}));
        let holds = |text: &str| Shard { share: Some(text.parse().unwrap()), selector: Vec::new() }.holds(&object);
        assert_eq!(["1/4", "2/4", "3/4", "4/4"].map(holds), [false, true, false, false]);
        assert!(["0/2", "3/2", "1/0", "1"].iter().all(|text| text.parse::<Share>().is_err()));
    }
}
