//! The Helm chart of a project.
//!
//! CRDs and roles are data that the templates read, so `{{` in a description stays text. They lie in a subchart, since
//! Helm stores a chart's own files in each release, which may hold 1 MiB, and does not store a subchart's. It stores
//! all that the templates render, so CRDs that are too large for that are applied by a Job, from the image.

mod dashboard;

use krmgen_definition::rbac::ServiceAccount;
use krmgen_model::{Kind, Model};
use serde_json::{Value, json};

use crate::{Error, Files, MARK, crd, failed, json, manifests, rbac};

/// The folders of a chart.
pub const FOLDERS: [&str; 2] = ["templates", "charts"];

const DATA: &str = "charts/kinds";
const VERSION: &str = "0.1.0";
const TEMPLATES: [(&str, &str); 9] = [
    ("_helpers.tpl", include_str!("chart/templates/_helpers.tpl")),
    ("NOTES.txt", include_str!("chart/templates/NOTES.txt")),
    ("crds.yaml", include_str!("chart/templates/crds.yaml")),
    ("crds-job.yaml", include_str!("chart/templates/crds-job.yaml")),
    ("monitoring.yaml", include_str!("chart/templates/monitoring.yaml")),
    ("deployment.yaml", include_str!("chart/templates/deployment.yaml")),
    ("rbac.yaml", include_str!("chart/templates/rbac.yaml")),
    ("serviceaccount.yaml", include_str!("chart/templates/serviceaccount.yaml")),
    ("tenants.yaml", include_str!("chart/templates/tenants.yaml")),
];

/// The chart's files, by path from its folder. `image` is the default of that value.
pub fn render(model: &Model, image: Option<&str>) -> Result<Files, Error> {
    let (name, services) = (manifests::name(model), model.services());
    let chart = json!({
        "apiVersion": "v2",
        "name": name,
        "description": format!("The controller for the kinds of {}", model.config.project.domain),
        "version": VERSION,
        "dependencies": [{"name": "kinds", "version": VERSION}],
    });
    let data = json!({"apiVersion": "v2", "name": "kinds", "type": "library", "version": VERSION});
    let values = include_str!("chart/values.yaml").replace("@IMAGE@", &json!(image.unwrap_or_default()).to_string());
    let mut schema: Value =
        serde_json::from_str(include_str!("chart/values.schema.json")).map_err(failed("the chart"))?;
    schema["properties"]["services"]["items"]["enum"] = services.keys().copied().collect();

    let mut files = Files::new();
    let mut add = |path: String, text: String| files.insert(path, text.into());
    add("Chart.yaml".to_owned(), marked(&chart)?);
    add("values.yaml".to_owned(), format!("# {MARK}\n{values}"));
    add("values.schema.json".to_owned(), json::marked(&schema));
    add(format!("{DATA}/Chart.yaml"), marked(&data)?);
    let template = |text| format!("{{{{- /* {MARK} */ -}}}}\n{text}");
    // `helm lint` warns of a chart with no templates.
    add(format!("{DATA}/templates/_empty.tpl"), template(""));
    for (file, text) in TEMPLATES {
        add(format!("templates/{file}"), template(text));
    }
    add(format!("{DATA}/monitoring/alerts.yaml"), format!("# {MARK}\n{}", include_str!("chart/alerts.yaml")));
    add(format!("{DATA}/monitoring/dashboard.json"), json::marked(&dashboard::render()));
    // templates/rbac.yaml fills these in.
    let account = ServiceAccount { namespace: "@NAMESPACE@".to_owned(), name: "@ACCOUNT@".to_owned() };
    for (service, kinds) in services {
        add(format!("{DATA}/services/{service}.json"), json::marked(&service_data(&kinds, &account)));
        for kind in kinds {
            let mut crd = crd::render(kind, true);
            // Deleting a CRD deletes its objects.
            crd["metadata"]["annotations"]["helm.sh/resource-policy"] = "keep".into();
            add(format!("{DATA}/definitions/{service}/{}.yaml", kind.config.module), marked(&crd)?);
        }
    }
    Ok(files)
}

/// The rights on Secrets and ConfigMaps stand apart, since the values decide which are granted, and where.
fn service_data(kinds: &[&Kind], account: &ServiceAccount) -> Value {
    let mut controller = rbac::controller(kinds, false);
    let sensitive = controller.split_off_sensitive();
    let definitions = || kinds.iter().map(|kind| &kind.definition);
    json!({
        "kinds": definitions().map(|it| it.kind.as_str()).collect::<Value>(),
        "crds": definitions().map(|it| format!("{}.{}", it.plural, it.group)).collect::<Value>(),
        "roles": rbac::manifests("@NAME@", kinds, &controller, Some(account)),
        "sensitive": sensitive.rules(),
        "sensitiveWithOutputs": rbac::controller(kinds, true).split_off_sensitive().rules(),
    })
}

fn marked(document: &Value) -> Result<String, Error> {
    Ok(format!("# {MARK}\n{}", krmgen_yaml::to_string(document).map_err(failed("the chart"))?))
}
