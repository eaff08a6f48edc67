//! A manager at work on a cluster and a mock of its own.

use std::time::Instant;

use krmgen_mock::Fault;
use krmgen_testkit::Manager;
use trials::{Result, Stage};

use crate::api::{self, Load, Tally};

/// Returns once it watches these kinds. It calls all their services as the first is called.
pub async fn start_manager(stage: &Stage, loads: &[&Load], args: &[&str]) -> Result<Manager> {
    let mut manager = stage.manager()?.args(["--transport", loads[0].transport]).args(args).start()?;
    for load in loads {
        manager.wait_for_log(&format!("watching {}", load.kind.definition.kind)).await?;
    }
    Ok(manager)
}

pub struct Run {
    pub manager: Manager,
    /// Of the first load.
    pub tally: Tally,
    pub stage: Stage,
}

impl Run {
    /// With default flags, but that no resync comes in between.
    pub async fn start(loads: &[&Load], mut faults: Vec<Fault>) -> Result<Self> {
        let stage = api::stage(loads).await?;
        faults.extend(loads[0].operation.map(|time| Fault { operation_duration: Some(time), ..Fault::default() }));
        stage.cloud.set_faults(faults)?;
        let manager = start_manager(&stage, loads, &["--resync", "100000h"]).await?;
        Ok(Self { manager, tally: Tally::start(&stage, loads[0]).await?, stage })
    }

    pub async fn time(&mut self, load: &Load, prefix: &str, size: usize) -> Result<f64> {
        time(&self.stage, &mut self.tally, load, prefix, size).await
    }
}

/// The seconds from the first create until all are Ready.
pub async fn time(stage: &Stage, tally: &mut Tally, load: &Load, prefix: &str, size: usize) -> Result<f64> {
    let (started, ready) = (Instant::now(), tally.counts().ready);
    load.create(stage, prefix, size).await?;
    tally.until(|counts| counts.ready >= ready + size).await?;
    Ok(started.elapsed().as_secs_f64())
}
