//! What it costs to bring many objects to Ready, when the service answers at once.

use trials::Result;

use crate::api::{self, Load, Tally};
use crate::floor;
use crate::run::{self, Run};
use crate::table::{Table, real};
use crate::usage::Usage;

/// The bare client goes first, and then the manager on a new cluster. Returns that, and its memory while it was idle.
pub async fn measure(table: &mut Table, loads: &[&Load], size: usize) -> Result<(Run, f64)> {
    let (load, name) = (loads[0], format!("{}, {size}", loads[0].name()));
    let floor = {
        let stage = api::stage(loads).await?;
        let _client = floor::start(&stage, load).await?;
        run::time(&stage, &mut Tally::start(&stage, load).await?, load, "object", size).await?
    };
    let mut run = Run::start(loads, Vec::new()).await?;
    let before = Usage::of(&run.stage)?;
    let took = run.time(load, "object", size).await?;
    let (after, count) = (Usage::of(&run.stage)?, real(size));
    table.add(&format!("{name}: the floor"), "s", floor);
    table.add(&format!("{name}: the manager"), "s", took);
    table.add(&format!("{name}: the manager over the floor"), "times", took / floor);
    table.add(&format!("{name}: writes to each object"), "", real(run.tally.counts().writes) / count);
    table.add(&format!("{name}: CPU for each object"), "ms", (after.cpu_seconds - before.cpu_seconds) * 1000.0 / count);
    table.add(&format!("{name}: peak memory above idle"), "MiB", after.peak - before.resident);
    Ok((run, before.resident))
}
