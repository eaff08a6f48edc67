//! What a backend applies, with no cluster.

use app_backend::api::app_backend::AppBackend;
use app_backend::backend::{REDIS_HOST, component};
use krmgen_component::{Cells, Goldens};

#[test]
fn each_set_of_mutations_has_its_golden() {
    let [_, manifest] = crate::sample();
    let build = |version: &str| {
        let mut backend: AppBackend = serde_json::from_value(manifest.clone()).unwrap();
        (backend.spec.version, backend.spec.debug) = (Some(version.to_owned()), Some(true));
        component(&backend)
    };
    let goldens = Goldens::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/goldens"));
    let goldens = goldens.cells(Cells::new().with(REDIS_HOST, "10.0.0.3".to_owned()));
    let coverage =
        goldens.check(&["1.8.0", "1.9.4", "2.0.0", "2.1.0"], build).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(coverage.groups, [["1.8.0", "1.9.4"], ["2.0.0", "2.1.0"]]);
    assert_eq!(coverage.unfired, []);
}
