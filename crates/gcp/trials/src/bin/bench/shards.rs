//! Two shards, of which one is killed with calls under way.

use std::collections::HashSet;
use std::time::Duration;

use krmgen_mock::{Code, Fault};
use trials::Result;

use crate::api::{self, Load, Tally};
use crate::run::start_manager;
use crate::table::{Table, real};

/// So that the kill finds creates that have taken effect, and whose replies are on their way.
const REPLY_LATENCY: Duration = Duration::from_millis(300);

pub async fn measure(table: &mut Table, size: usize) -> Result {
    let load = Load::topics("grpc")?;
    let stage = api::stage(&[&load]).await?;
    let start = async |share| start_manager(&stage, &[&load], &["--shard", share, "--leader-elect"]).await;
    let (mut doomed, mut other) = (start("1/2").await?, start("2/2").await?);
    let mut tally = Tally::start(&stage, &load).await?;
    stage.cloud.set_faults([Fault { delay: Some(REPLY_LATENCY), after_commit: true, ..Fault::default() }])?;
    let kill = async {
        tally.until(|counts| counts.ready >= size / 4).await?;
        Result::Ok(doomed.kill().await?)
    };
    tokio::try_join!(load.create(&stage, "object", size), kill)?;
    doomed.restart().await?;
    tally.until(|counts| counts.ready >= size).await?;
    other.ensure_running()?;

    let calls = stage.cloud.take_calls();
    let made: Vec<_> = calls.iter().filter(|call| call.write && call.code == Code::Ok).map(|call| &call.name).collect();
    let resources = made.iter().collect::<HashSet<_>>().len();
    table.add("Two shards, one killed: resources for each object", "", real(resources) / real(size));
    table.add("Two shards, one killed: writes to each resource", "", real(made.len()) / real(resources));
    table.add("Two shards, one killed: errors shown on objects", "", real(tally.counts().failed));
    table.add("Two shards, one killed: warnings of the other", "", real(other.log().matches(" WARN ").count()));
    Ok(())
}
