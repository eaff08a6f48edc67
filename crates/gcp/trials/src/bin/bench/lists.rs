//! What a long list costs the manager, at two lengths.

use serde_json::{Value, json};
use trials::{Kind, Result, Stage};

use crate::table::Table;
use crate::usage::Usage;

const LENGTHS: [usize; 2] = [7_000, 70_000];
/// Enough for the shorter list to take many ticks of the CPU's clock.
const EDITS: usize = 10;

/// Each edit reverses an unordered list and changes one element.
fn spec(length: usize, edit: usize) -> Value {
    let mut regions: Vec<_> = (edit..edit + length).map(|number| format!("r{number:06}")).collect();
    if edit % 2 == 1 {
        regions.reverse();
    }
    json!({"messageStoragePolicy": {"allowedPersistenceRegions": regions}})
}

pub async fn measure(table: &mut Table) -> Result {
    let (kind, mut costs) = (Kind::named("PubSubTopic")?, Vec::new());
    for length in LENGTHS {
        let stage = Stage::start(std::slice::from_ref(&kind)).await?;
        stage.add_namespace("acme").await?;
        let _manager = stage.manager()?.args(["--resync", "100000h"]).start()?;
        let apply = async |edit| -> Result<Usage> {
            let topic = stage.cluster.apply_value(&kind.manifest("acme", "long", &spec(length, edit))).await?;
            topic.wait_for_condition("Ready", "True").await?;
            Usage::of(&stage)
        };
        let (before, mut cost) = (apply(0).await?.cpu_seconds, 0.0);
        for edit in 1..=EDITS {
            cost = apply(edit).await?.cpu_seconds - before;
        }
        table.add(&format!("A list of {length}: CPU for each edit"), "ms", cost * 1000.0 / crate::table::real(EDITS));
        costs.push(cost);
    }
    table.add("The longer list over the shorter", "times", costs[1] / costs[0]);
    Ok(())
}
