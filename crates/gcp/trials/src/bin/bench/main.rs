//! Measures the catalog's manager on a real API server and the mock, beside a bare client. `make bench` runs it.

mod api;
mod creates;
mod crowd;
mod depth;
mod floor;
mod grants;
mod lists;
mod operations;
mod plan;
mod quota;
mod run;
mod shards;
mod slow;
mod table;
mod usage;

use std::path::PathBuf;
use std::time::Duration;

use api::Load;
use clap::{Parser, ValueEnum};
use table::Table;
use trials::{Kind, Result, Stage};
use usage::Usage;

#[derive(Parser)]
struct Args {
    /// One run of the parts that a slow cloud bears on, at small sizes
    #[arg(long, conflicts_with_all = ["many", "few", "runs"])]
    quick: bool,
    /// The number of objects for time, CPU, memory, drift and restarts
    #[arg(long, default_value_t = 10_000, default_value_if("quick", "true", "1000"))]
    many: usize,
    /// The number of objects on a slow or throttled cloud
    #[arg(long, default_value_t = 1000, default_value_if("quick", "true", "200"))]
    few: usize,
    /// How often to repeat each measurement
    #[arg(long, default_value_t = 3, default_value_if("quick", "true", "1"))]
    runs: usize,
    /// The measurements to take [default: all]
    #[arg(long, value_enum, value_delimiter = ',')]
    parts: Vec<Part>,
    /// A folder of Lists of manifests in JSON, for the part `depth`, which is left out without one
    #[arg(long, value_name = "DIR", required_if_eq("parts", "depth"))]
    lists: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Part {
    Synchronous,
    Rest,
    LongRunning,
    Pending,
    Compute,
    Latency,
    Trouble,
    Operations,
    Quota,
    Waiting,
    Depth,
    Shards,
    Grants,
    Lists,
    Plan,
    Idle,
}

const QUICK: &[Part] = &[Part::LongRunning, Part::Latency, Part::Trouble, Part::Operations, Part::Quota];

#[tokio::main]
async fn main() -> Result {
    let (args, mut table) = (Args::parse(), Table::default());
    let usual = if args.quick { QUICK } else { Part::value_variants() };
    for _ in 0..args.runs {
        for part in if args.parts.is_empty() { usual } else { &args.parts } {
            measure(&mut table, *part, &args).await?;
        }
    }
    print!("{table}");
    Ok(())
}

async fn measure(table: &mut Table, part: Part, args: &Args) -> Result {
    let mut create = async |load: Load| creates::measure(table, &[&load], args.many).await.map(drop);
    match part {
        Part::Synchronous => crowd::measure(table, "grpc", args.many).await,
        Part::Rest => crowd::measure(table, "rest", args.many).await,
        Part::LongRunning => create(Load::long_running(None)?).await,
        Part::Pending => create(Load::long_running(Some(Duration::from_secs(1)))?).await,
        Part::Compute => create(Load::networks()?).await,
        Part::Latency => {
            let one_project = Load::topics("grpc")?.within_one_project();
            for load in [one_project, Load::topics("rest")?, Load::networks()?, Load::grants()?] {
                slow::latency(table, &load, args.few).await?;
            }
            Ok(())
        }
        Part::Trouble => slow::beside_trouble(table, args.few).await,
        Part::Operations => {
            let lengths = [2, 20, 300].map(Duration::from_secs);
            Box::pin(operations::measure(table, if args.quick { &lengths[..2] } else { &lengths })).await
        }
        Part::Quota => quota::measure(table, args.few).await,
        Part::Waiting => slow::waiting(table, args.many).await,
        Part::Depth => match &args.lists {
            Some(folder) => depth::measure(table, folder).await,
            None => Ok(()),
        },
        Part::Shards => shards::measure(table, args.few).await,
        Part::Grants => grants::measure(table).await,
        Part::Lists => lists::measure(table).await,
        Part::Plan => plan::measure(table).await,
        Part::Idle => idle(table).await,
    }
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
