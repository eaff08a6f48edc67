//! The options of a CRD that the projects under `tests/` cannot show.

use krmgen_testkit::Cluster;
use serde_json::json;

use crate::project::{BOOK, MESSAGES, Project, Run};

const POOL_PROTO: &str = r#"syntax = "proto3";
package example.pool.v1;
message PoolSpec { int32 size = 1; string zone = 2; PoolSpec overflow = 3; }
message PoolStatus { int32 size = 1; }
"#;

#[tokio::test]
async fn a_kind_with_no_status_subresource_scales_and_is_immutable_from_the_start() {
    let project = Project::started();
    project.write("protos/example/pool/v1/pool.proto", POOL_PROTO);
    project.append(
        "krmgen.yaml",
        "standalone:
  output: src/api
  kinds:
    Pool:
      specMessage: example.pool.v1.PoolSpec
      statusMessage: example.pool.v1.PoolStatus
      crd:
        statusSubresource: false
        scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}
      messages: {PoolSpec: {preserveUnknownFields: true}}
      fields: {spec.zone: {immutable: true}}
",
    );
    let warnings = project.ok(&["generate"]).stderr;
    assert!(warnings.contains("recurs: PoolSpec.overflow → PoolSpec"), "{warnings}");

    let cluster = Cluster::start().await.unwrap();
    cluster.install_crds(&[project.crd("Pool")]).await.unwrap();
    let mut spec = json!({"size": 1, "zone": "a", "note": "kept", "overflow": {"overflow": {"size": 2}}});
    let manifest = json!({
        "apiVersion": "example.com/v1alpha1", "kind": "Pool", "metadata": {"name": "deep"},
        "spec": spec, "status": {"size": 1},
    });
    let pool = cluster.apply_value(&manifest).await.unwrap();
    Run::of(cluster.kubectl().args(["scale", "pool", "deep", "--replicas", "4"])).exits(0);
    spec["size"] = 4.into();
    let stored = pool.get().await.unwrap().unwrap();
    assert_eq!((&stored["spec"], &stored["status"]), (&spec, &manifest["status"]));
    let refusal = format!("{:?}", pool.patch(&json!({"spec": {"zone": "b"}})).await.unwrap_err());
    assert!(refusal.contains("spec.zone: Forbidden: cannot be changed"), "{refusal}");
}

#[test]
fn matching_a_crd_infers_validation_only_if_that_has_it_and_refuses_conversion() {
    let mut crd = Project::library().crd("LibraryBook");
    let matched = |crd: &serde_json::Value| {
        let project = Project::started();
        project.ok(&["add", MESSAGES[1]]);
        project.write("old.json", &crd.to_string());
        (project.run(&["add", MESSAGES[0], "--match-crd", "old.json"]), project)
    };
    let settings = |crd: &serde_json::Value| {
        let (run, project) = matched(crd);
        run.exits(0);
        project.read(&format!("{BOOK}/resource.yaml"))
    };
    assert!(!settings(&crd).contains("inferValidation"));

    let version = &mut crd["spec"]["versions"][0];
    version["schema"]["openAPIV3Schema"].as_object_mut().unwrap().remove("x-kubernetes-validations").unwrap();
    version["additionalPrinterColumns"] = json!([
        {"name": "Gone", "type": "string", "jsonPath": ".spec.gone"},
        {"name": "Author", "type": "string", "jsonPath": ".spec.author"},
    ]);
    let lax = settings(&crd);
    assert!(lax.contains("inferValidation: false") && lax.contains("Author") && !lax.contains("Gone"), "{lax}");

    crd["spec"]["conversion"] = json!({"strategy": "Webhook"});
    assert!(matched(&crd).0.exits(2).stderr.contains("converted by a webhook"));
}

#[test]
fn a_field_that_no_mask_takes_is_immutable_in_the_crd_unless_replacement_is_allowed() {
    let project = Project::started();
    project.ok(&["add", MESSAGES[0]]);
    let guards_the_author = |setting: &str| {
        project.append(&format!("{BOOK}/resource.yaml"), setting);
        project.crd("LibraryBook").to_string().contains(r#""fieldPath":".spec.author""#)
    };
    assert!(!guards_the_author(""));
    assert!(guards_the_author("mask: {only: [display_name]}\n"));
    assert!(!guards_the_author("crd: {allowReplacement: true}\n"));
}
