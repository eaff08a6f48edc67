//! Measures the catalog's manager on a real API server and the mock, beside a bare client. `make bench` runs it.

mod api;
mod crowd;
mod floor;
mod grants;
mod lists;
mod plan;
mod table;
mod usage;

use std::time::{Duration, Instant};

use api::{Load, Tally};
use clap::Parser;
use krmgen_testkit::Manager;
use serde_json::json;
use table::Table;
use trials::{Kind, Result, Stage};
use usage::Usage;

#[derive(Parser)]
struct Args {
    /// The numbers of objects. The largest is also used for drift, restarts and latency
    #[arg(long, value_delimiter = ',', default_value = "1000,10000")]
    sizes: Vec<usize>,
    /// How often to repeat each measurement
    #[arg(long, default_value_t = 3)]
    runs: usize,
    /// The measurements to take
    #[arg(
        long,
        value_enum,
        value_delimiter = ',',
        default_value = "synchronous,long-running,shards,grants,lists,plan,idle"
    )]
    parts: Vec<Part>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Part {
    Synchronous,
    LongRunning,
    Shards,
    Grants,
    Lists,
    Plan,
    Idle,
}

#[tokio::main]
async fn main() -> Result {
    let (args, mut table) = (Args::parse(), Table::default());
    let topics = Load::new(Kind::named("PubSubTopic")?, json!({"messageRetentionDuration": "3600s"}));
    let slow = Load::new(Kind::named("CertificateManagerDNSAuthorization")?, json!({"domain": "example.com"}));
    for _ in 0..args.runs {
        for part in &args.parts {
            match part {
                Part::Synchronous | Part::LongRunning => {
                    for size in &args.sizes {
                        let is_crowd = *part == Part::Synchronous && args.sizes.iter().max() == Some(size);
                        let (load, other) =
                            if *part == Part::Synchronous { (&topics, &slow) } else { (&slow, &topics) };
                        create(&mut table, [load, other], *size, is_crowd).await?;
                    }
                }
                Part::Shards => shards(&mut table, &topics, args.sizes.iter().copied().min().unwrap_or(0)).await?,
                Part::Grants => grants::measure(&mut table).await?,
                Part::Lists => lists::measure(&mut table).await?,
                Part::Plan => plan::measure(&mut table).await?,
                Part::Idle => idle(&mut table).await?,
            }
        }
    }
    print!("{table}");
    Ok(())
}

/// Returns once it watches these kinds.
async fn start_manager(stage: &Stage, loads: &[&Load], args: &[&str]) -> Result<Manager> {
    let mut manager = stage.manager()?.args(args).start()?;
    for load in loads {
        manager.wait_for_log(&format!("watching {}", load.kind.definition.kind)).await?;
    }
    Ok(manager)
}

/// From the first create until all are Ready: for the bare client, and then for the manager on a new cluster.
async fn create(table: &mut Table, loads: [&Load; 2], size: usize, is_crowd: bool) -> Result {
    let (load, name) = (loads[0], format!("{}, {size}", loads[0].kind.definition.kind));
    let time = async |stage: &Stage, tally: &mut Tally| -> Result<f64> {
        let started = Instant::now();
        load.create(stage, "object", size).await?;
        tally.until(|counts| counts.ready >= size).await?;
        Ok(started.elapsed().as_secs_f64())
    };
    let floor = {
        let stage = api::stage(&loads).await?;
        let _client = floor::start(&stage, load).await?;
        time(&stage, &mut Tally::start(&stage, load).await?).await?
    };
    let stage = api::stage(&loads).await?;
    let (manager, mut tally) =
        (start_manager(&stage, &loads, &["--resync", "100000h"]).await?, Tally::start(&stage, load).await?);
    let before = Usage::of(&stage)?;
    let took = time(&stage, &mut tally).await?;
    let (after, count) = (Usage::of(&stage)?, table::real(size));
    table.add(&format!("{name}: the floor"), "s", floor);
    table.add(&format!("{name}: the manager"), "s", took);
    table.add(&format!("{name}: the manager over the floor"), "times", took / floor);
    table.add(&format!("{name}: time for each object"), "ms", took * 1000.0 / count);
    table.add(&format!("{name}: writes to each object"), "", table::real(tally.counts().writes) / count);
    table.add(&format!("{name}: CPU for each object"), "ms", (after.cpu_seconds - before.cpu_seconds) * 1000.0 / count);
    table.add(&format!("{name}: peak memory above idle"), "MiB", after.peak - before.resident);
    table.add(&format!("{name}: memory for each object"), "KiB", (after.peak - before.resident) * 1024.0 / count);
    drop(manager);
    if is_crowd {
        crowd::measure(table, &stage, loads, &mut tally, before.resident).await?;
    }
    Ok(())
}

/// Two shards take a first batch. One is killed, and the other goes on alone until it is back.
async fn shards(table: &mut Table, load: &Load, size: usize) -> Result {
    let (stage, loads) = (api::stage(&[load]).await?, [load]);
    let start =
        async |share| start_manager(&stage, &loads, &["--shard", share, "--leader-elect", "--resync", "100000h"]).await;
    let (mut doomed, mut other, mut tally) =
        (start("1/2").await?, start("2/2").await?, Tally::start(&stage, load).await?);
    let created = |manager: &Manager| manager.log().matches("Update in progress: creating").count();
    load.create(&stage, "first", size).await?;
    tally.until(|counts| counts.ready >= size).await?;
    doomed.stop().await?;
    let share = size - created(&doomed);

    doomed.restart().await?;
    doomed.wait_for_log("watching").await?;
    doomed.kill().await?;
    load.create(&stage, "second", size).await?;
    tally.until(|counts| counts.ready >= size + share).await?;
    let meanwhile = tally.counts().ready - size;
    doomed.restart().await?;
    tally.until(|counts| counts.ready >= 2 * size).await?;
    other.ensure_running()?;
    let calls = stage.cloud.take_calls().len();
    table.add("Two shards: calls for each object, where 3 is one pass", "", table::real(calls) / table::real(2 * size));
    table.add(
        "Two shards: what the survivor did alone, over its share",
        "",
        table::real(meanwhile) / table::real(share),
    );
    table.add("Two shards: warnings of the survivor", "", table::real(other.log().matches(" WARN ").count()));
    Ok(())
}

async fn idle(table: &mut Table) -> Result {
    let kinds = Kind::all()?;
    let stage = Stage::with_crds(&[], &kinds.iter().map(Kind::crd).collect::<Result<Vec<_>>>()?).await?;
    let mut manager = stage.manager()?.start()?;
    for kind in &kinds {
        manager.wait_for_log(&format!("watching {}\n", kind.definition.kind)).await?;
    }
    // Idleness has no end to wait for.
    tokio::time::sleep(Duration::from_secs(5)).await;
    table.add(&format!("Memory, idle, with {} CRDs", kinds.len()), "MiB", Usage::of(&stage)?.resident);
    Ok(())
}
