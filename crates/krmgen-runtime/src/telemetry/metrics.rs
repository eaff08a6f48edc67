//! The Prometheus metrics. Their names and labels are a promise to users.

use std::collections::HashMap;
use std::sync::LazyLock;
use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;

type Labels = Vec<(&'static str, String)>;
type Histograms = Family<Labels, Histogram, fn() -> Histogram>;

const SECONDS: [f64; 9] = [0.005, 0.025, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0, 60.0];

static PASSES: LazyLock<Histograms> = LazyLock::new(histograms);
static CALLS: LazyLock<Histograms> = LazyLock::new(histograms);
static DRIFT: LazyLock<Family<Labels, Counter>> = LazyLock::new(Family::default);

fn histograms() -> Histograms {
    Family::new_with_constructor(|| Histogram::new(SECONDS))
}

/// What is counted anew for each scrape.
pub struct Gauges {
    /// By kind and reason.
    pub objects: HashMap<(String, &'static str), i64>,
    /// By priority.
    pub queued: Vec<(&'static str, usize)>,
    /// By limit and service.
    pub held_back: Vec<(&'static str, String, usize)>,
}

pub fn pass_took(kind: &str, time: Duration) {
    PASSES.get_or_create(&vec![("kind", kind.to_owned())]).observe(time.as_secs_f64());
}

pub fn call_took(method: &str, code: &str, time: Duration) {
    CALLS.get_or_create(&vec![("method", method.to_owned()), ("code", code.to_owned())]).observe(time.as_secs_f64());
}

pub fn drifted(kind: &str) {
    DRIFT.get_or_create(&vec![("kind", kind.to_owned())]).inc();
}

pub fn encode(gauges: &Gauges) -> String {
    let [objects, queued, held_back] = [(); 3].map(|()| Family::<Labels, Gauge>::default());
    let signed = |count: usize| i64::try_from(count).unwrap_or(i64::MAX);
    for ((kind, reason), count) in &gauges.objects {
        objects.get_or_create(&vec![("kind", kind.clone()), ("reason", (*reason).to_owned())]).set(*count);
    }
    for (priority, count) in &gauges.queued {
        queued.get_or_create(&vec![("priority", (*priority).to_owned())]).set(signed(*count));
    }
    for (limit, service, count) in &gauges.held_back {
        held_back
            .get_or_create(&vec![("limit", (*limit).to_owned()), ("service", service.clone())])
            .set(signed(*count));
    }
    let mut registry = Registry::with_prefix("krmgen");
    registry.register("objects", "Objects, by the reason of their Ready condition", objects);
    registry.register("queue_depth", "Objects that are due and wait for a worker", queued);
    registry.register("held_back", "Objects that are due, by the limit that keeps them waiting", held_back);
    registry.register("reconcile_duration_seconds", "The time of a pass over one object", PASSES.clone());
    registry.register("call_duration_seconds", "The time of a call to a service", CALLS.clone());
    registry.register("drift", "Settled resources that were found changed or gone", DRIFT.clone());
    let mut text = String::new();
    // Writing to a string cannot fail.
    prometheus_client::encoding::text::encode(&mut text, &registry).ok();
    text
}
