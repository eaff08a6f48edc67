//! The chart's PodMonitor, alerts and dashboard, beside a running manager. dev/ci/presubmits/alerts runs promtool.

use std::collections::BTreeSet;

use krmgen_testkit::{Cluster, Manager};
use regex::Regex;
use serde_json::{Value, json};

use crate::cargo::library_manager;
use crate::release::{
    CHART, SHELF_AND_BOOK, eventually, free_port, helm, http_get, library_chart, library_mock, objects,
};

#[tokio::test(flavor = "multi_thread")]
async fn the_monitor_finds_the_pod_and_every_metric_and_label_that_is_named_exists() {
    let (cluster, mock, project) = (Cluster::start().await.unwrap(), library_mock().await, library_chart());
    let all = "monitoring.podMonitor=true,monitoring.alerts=true,monitoring.dashboard=true";
    let rendered = helm(&cluster, &project, &format!("template shop {CHART} -n shop --set {all}")).await.exits(0);
    let rendered = objects(&rendered.stdout);
    let of = |kind: &'static str| rendered.iter().filter(move |object| object["kind"] == kind);
    let one = |kind| of(kind).next().unwrap_or_else(|| panic!("no {kind}"));
    let (monitor, pod) = (&one("PodMonitor")["spec"], &one("Deployment")["spec"]["template"]);
    let endpoint = &monitor["podMetricsEndpoints"][0];
    assert_eq!(monitor["selector"]["matchLabels"], pod["metadata"]["labels"]);
    assert_eq!(endpoint["port"], pod["spec"]["containers"][0]["ports"][0]["name"]);

    cluster.install_crds(&of("CustomResourceDefinition").cloned().collect::<Vec<_>>()).await.unwrap();
    let port = free_port();
    let flags = [format!("--listen=127.0.0.1:{port}"), "--resync=1s".into()];
    let _manager = Manager::command(library_manager(), &cluster, &mock.url()).args(flags).start().unwrap();
    cluster.apply(SHELF_AND_BOOK).await.unwrap()[1].wait_for_condition("Ready", "True").await.unwrap();
    mock.put("LibraryBook", "shelves/sf/books/dune", json!({"author": "Anonymous"})).unwrap();
    let scrape = || http_get(port, endpoint["path"].as_str().unwrap()).filter(|it| it.contains("krmgen_drift_total{"));
    let metrics = eventually("the drift to be counted", scrape).await;

    let dashboard = one("ConfigMap")["data"]["shop-library-manager.json"].as_str().unwrap();
    let dashboard: Value = serde_json::from_str(dashboard).unwrap();
    let panels = dashboard["panels"].as_array().unwrap().iter().map(|panel| &panel["targets"][0]);
    let rules = one("PrometheusRule")["spec"]["groups"][0]["rules"].as_array().unwrap();
    let selector = Regex::new(r#"(\w+)\{job="([^"]*)""#).unwrap();
    let labels = Regex::new(r"by \(([^)]*)\)|,\s(\w+)[!=]").unwrap();
    let mut named = BTreeSet::new();
    for query in panels.chain(rules).map(|it| it["expr"].as_str().unwrap()) {
        let (_, [metric, job]) = selector.captures(query).expect(query).extract();
        assert_eq!(job, endpoint["relabelings"][0]["replacement"], "{query}");
        named.insert(metric);
        // Prometheus itself adds the metric `up` and the label `job`.
        if metric != "up" {
            let series = metrics.lines().find(|line| line.starts_with(&format!("{metric}{{"))).expect(metric);
            let used = labels.captures_iter(query).flat_map(|found| found.extract::<1>().1[0].split(", "));
            for label in used.filter(|label| *label != "job") {
                assert!(series.contains(&format!("{label}=")), "{label} of {query}: {series}");
            }
        }
    }
    assert_eq!(named.len(), 9, "{named:?}");
}
