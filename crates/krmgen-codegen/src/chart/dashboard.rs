//! The Grafana dashboard. templates/monitoring.yaml fills in `@JOB@`, `@NAME@` and `@UID@`.

use serde_json::{Value, json};

const HEIGHT: usize = 8;
/// Half of Grafana's grid.
const WIDTH: usize = 12;

struct Panel {
    title: &'static str,
    query: &'static str,
    legend: &'static str,
    unit: &'static str,
}

const PANELS: [Panel; 9] = [
    Panel {
        title: "Objects by reason",
        query: r#"sum by (reason) (krmgen_objects{job="@JOB@"})"#,
        legend: "{{reason}}",
        unit: "short",
    },
    Panel {
        title: "Objects that are not up to date",
        query: r#"sum by (kind, reason) (krmgen_objects{job="@JOB@", reason!="UpToDate"}) > 0"#,
        legend: "{{kind}} {{reason}}",
        unit: "short",
    },
    Panel {
        title: "Objects that wait for a worker",
        query: r#"sum by (priority) (krmgen_queue_depth{job="@JOB@"})"#,
        legend: "{{priority}}",
        unit: "short",
    },
    Panel {
        title: "Objects that a limit holds back",
        query: r#"sum by (limit, service) (krmgen_held_back{job="@JOB@"})"#,
        legend: "{{limit}} {{service}}",
        unit: "short",
    },
    Panel {
        title: "Drift found in the last hour",
        query: r#"sum by (kind) (increase(krmgen_drift_total{job="@JOB@"}[1h]))"#,
        legend: "{{kind}}",
        unit: "short",
    },
    Panel {
        title: "Passes",
        query: r#"sum by (kind) (rate(krmgen_reconcile_duration_seconds_count{job="@JOB@"}[5m]))"#,
        legend: "{{kind}}",
        unit: "ops",
    },
    Panel {
        title: "Time of a pass, 95th percentile",
        query: r#"histogram_quantile(0.95, sum by (kind, le) (rate(krmgen_reconcile_duration_seconds_bucket{job="@JOB@"}[5m])))"#,
        legend: "{{kind}}",
        unit: "s",
    },
    Panel {
        title: "Calls to services",
        query: r#"sum by (code) (rate(krmgen_call_duration_seconds_count{job="@JOB@"}[5m]))"#,
        legend: "{{code}}",
        unit: "ops",
    },
    Panel {
        title: "Time of a call, 95th percentile",
        query: r#"histogram_quantile(0.95, sum by (method, le) (rate(krmgen_call_duration_seconds_bucket{job="@JOB@"}[5m])))"#,
        legend: "{{method}}",
        unit: "s",
    },
];

pub fn render() -> Value {
    let panel = |(index, Panel { title, query, legend, unit }): (usize, &Panel)| {
        json!({
            "id": index + 1,
            "type": "timeseries",
            "title": title,
            "datasource": {"type": "prometheus", "uid": "${datasource}"},
            "gridPos": {"x": index % 2 * WIDTH, "y": index / 2 * HEIGHT, "w": WIDTH, "h": HEIGHT},
            "fieldConfig": {"defaults": {"unit": unit}, "overrides": []},
            "targets": [{"refId": "A", "expr": query, "legendFormat": legend}],
        })
    };
    json!({
        "uid": "@UID@",
        "title": "@NAME@",
        "schemaVersion": 39,
        "time": {"from": "now-6h", "to": "now"},
        "templating": {"list": [{"name": "datasource", "type": "datasource", "query": "prometheus"}]},
        "panels": PANELS.iter().enumerate().map(panel).collect::<Value>(),
    })
}
