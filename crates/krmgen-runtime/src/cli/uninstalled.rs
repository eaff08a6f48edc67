//! The kinds that `plan --live` is given manifests of, and that the cluster would not take.

use std::collections::HashSet;
use std::sync::Arc;

use super::error::Error;
use super::manifest::Manifest;
use crate::catalog::Catalog;
use crate::k8s::{ApiType, Cluster, crd_type};

/// A CRD among the manifests counts as installed.
pub async fn uninstalled(
    cluster: Option<&Cluster>,
    catalog: &Catalog,
    manifests: &[Manifest],
) -> Result<HashSet<Arc<ApiType>>, Error> {
    let mut missing = HashSet::new();
    let Some(cluster) = cluster else { return Ok(missing) };
    let used: HashSet<_> = manifests.iter().map(|manifest| (manifest.group(), manifest.kind())).collect();
    let crds = manifests.iter().filter(|manifest| manifest.kind() == crd_type().kind);
    let crds: HashSet<_> = crds.map(|crd| crd.object.name()).collect();
    for api in catalog.names().filter(|names| used.contains(&(names.group, names.kind))).map(ApiType::of) {
        if !crds.contains(api.crd_name().as_str()) && !cluster.serves(&api).await? {
            missing.insert(api);
        }
    }
    Ok(missing)
}
