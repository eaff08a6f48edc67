//! Creates under a quota that the manager is not told of.

use std::time::Duration;

use krmgen_mock::{Code, Fault, RateLimit};
use trials::Result;

use crate::api::Load;
use crate::run::Run;
use crate::table::{Table, real};

const QUOTA: RateLimit = RateLimit { calls: 20, per: Duration::from_secs(1) };

/// They run at once, since each mostly waits.
pub async fn measure(table: &mut Table, size: usize) -> Result {
    let cases = [(Load::topics("grpc")?, None), (Load::topics("rest")?, Some(QUOTA.per)), (Load::networks()?, None)];
    let runs = cases.iter().map(async |(load, retry_after)| {
        let fault = Fault { rate_limit: Some(QUOTA), retry_after: *retry_after, ..Fault::default() };
        let mut run = Run::start(&[load], vec![fault]).await?;
        Result::Ok((run.time(&load.within_one_project(), "object", size).await?, run))
    });
    for ((took, run), (load, hint)) in futures::future::try_join_all(runs).await?.into_iter().zip(&cases) {
        let hint = if hint.is_some() { "with" } else { "without" };
        let name = format!("{}, {size}, {} calls a second {hint} a hint", load.name(), QUOTA.calls);
        let calls = run.stage.cloud.take_calls();
        let refused = calls.iter().filter(|call| call.code == Code::ResourceExhausted).count();
        let used = real(calls.len() - refused) / (took * f64::from(QUOTA.calls));
        table.add(&format!("{name}: time to Ready"), "s", took);
        table.add(&format!("{name}: quota used"), "%", used * 100.0);
        table.add(&format!("{name}: calls refused"), "%", real(refused) / real(calls.len()) * 100.0);
        table.add(&format!("{name}: errors shown on objects"), "", real(run.tally.counts().failed));
    }
    Ok(())
}
