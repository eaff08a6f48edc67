//! `install-crds`: what the chart's Job runs, for CRDs that do not fit in a Helm release.
//!
//! It marks each CRD as Helm would, so that a release can take it over from the Job, and the Job from a release.

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::error::Error;
use super::output::print;
use crate::k8s::{Cluster, ClusterArgs, Object, ObjectKey, crd_type};

const RELEASE: &str = "meta.helm.sh/release-name";
const RELEASE_NAMESPACE: &str = "meta.helm.sh/release-namespace";
/// Under any other name, Helm's next apply would conflict with ours.
const FIELD_MANAGER: &str = "helm";
const PATIENCE: Duration = Duration::from_mins(2);
const POLL: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
pub struct Args {
    /// What `krmgen crds -o json` prints
    #[arg(long, value_name = "FILE", default_value = "/crds.json")]
    file: PathBuf,
    /// The kinds to install, with commas between
    #[arg(long, value_name = "KINDS", value_delimiter = ',', required = true)]
    kinds: Vec<String>,
    /// The Helm release that owns the CRDs
    #[arg(long, value_name = "NAME")]
    release: String,
    /// The namespace of that release
    #[arg(long, value_name = "NAME")]
    release_namespace: String,
    #[command(flatten)]
    cluster: ClusterArgs,
}

/// Each CRD stays text until its turn, since a whole catalog as values takes ten times the memory.
#[derive(Deserialize)]
struct List {
    items: Vec<Box<RawValue>>,
}

impl Args {
    pub async fn run(self) -> Result<ExitCode, Error> {
        let crds = self.chosen()?;
        let cluster = Cluster::connect(&self.cluster, FIELD_MANAGER).await?;
        let mut foreign = Vec::new();
        for (key, _) in &crds {
            if cluster.get_metadata(key).await?.is_some_and(|crd| !self.owns(&crd)) {
                foreign.push(key.name.clone());
            }
        }
        if !foreign.is_empty() {
            return Err(Error::ForeignCrds(foreign));
        }
        for (key, text) in &crds {
            let mut crd = self.parse(text)?;
            crd["metadata"]["labels"]["app.kubernetes.io/managed-by"] = "Helm".into();
            let marks = [
                (RELEASE, &*self.release),
                (RELEASE_NAMESPACE, &self.release_namespace),
                ("helm.sh/resource-policy", "keep"),
            ];
            for (name, value) in marks {
                crd["metadata"]["annotations"][name] = json!(value);
            }
            cluster.apply(key, &crd).await?;
        }
        for (key, _) in &crds {
            established(&cluster, key).await?;
        }
        print(&format!("CRDs applied: {}\n", crds.len())).map(|()| ExitCode::SUCCESS)
    }

    fn chosen(&self) -> Result<Vec<(ObjectKey, Box<RawValue>)>, Error> {
        let text = fs::read_to_string(&self.file).map_err(|error| self.unusable(&error))?;
        let list: List = serde_json::from_str(&text).map_err(|error| self.unusable(&error))?;
        let (mut crds, mut missing) = (Vec::new(), self.kinds.clone());
        for text in list.items {
            let crd = Object(self.parse(&text)?);
            let kind = crd.text("spec.names.kind").filter(|kind| self.kinds.iter().any(|it| it == kind));
            if let Some(kind) = kind.filter(|_| !crd.name().is_empty()) {
                missing.retain(|it| it != kind);
                crds.push((ObjectKey::new(&crd_type(), None, crd.name()), text));
            }
        }
        if missing.is_empty() {
            Ok(crds)
        } else {
            Err(self.unusable(&format!("it has no CRD for {}", missing.join(", "))))
        }
    }

    fn parse(&self, text: &RawValue) -> Result<Value, Error> {
        let crd: Value = serde_json::from_str(text.get()).map_err(|error| self.unusable(&error))?;
        // Labels and annotations are added to it, so those that it has must be maps.
        ObjectMeta::deserialize(&crd["metadata"]).map_err(|error| self.unusable(&format!("metadata: {error}")))?;
        Ok(crd)
    }

    fn unusable(&self, cause: &dyn std::fmt::Display) -> Error {
        Error::CrdFile { file: self.file.clone(), cause: cause.to_string() }
    }

    fn owns(&self, crd: &Object) -> bool {
        crd.annotation(RELEASE) == Some(&self.release)
            && crd.annotation(RELEASE_NAMESPACE) == Some(&self.release_namespace)
    }
}

/// Objects that are applied right after the release need their kinds to be served.
async fn established(cluster: &Cluster, key: &ObjectKey) -> Result<(), Error> {
    let deadline = Instant::now() + PATIENCE;
    let is_served = |crd: Object| crd.condition("Established").is_some_and(|it| it.status == Some(true));
    while !cluster.get(key).await?.is_some_and(is_served) {
        if Instant::now() > deadline {
            return Err(Error::CrdNotServed(key.name.clone()));
        }
        tokio::time::sleep(POLL).await;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use clap::{Args as _, FromArgMatches};

    use super::*;

    #[test]
    fn labels_that_are_no_map_are_refused() {
        let line = ["install-crds", "--kinds=Thing", "--release=a", "--release-namespace=b"];
        let args = Args::from_arg_matches(&Args::augment_args(clap::Command::new("")).get_matches_from(line)).unwrap();
        let parse =
            |labels| args.parse(&serde_json::value::to_raw_value(&json!({"metadata": {"labels": labels}})).unwrap());
        assert!(parse(json!({"team": "a"})).is_ok());
        assert!(parse(json!(["team"])).unwrap_err().to_string().contains("metadata: invalid type: sequence"));
    }
}
