kind: SaasServiceMgmtRelease
message: google.cloud.saasplatform.saasservicemgmt.v1beta1.Release
crd: {optional: [inputVariableDefaults.variable]}
fields:
  release_requirements.upgradeable_from_releases: {expand: "projects/{project}/locations/{location}/releases/{release}"}
  unit_kind: {expand: "projects/{project}/locations/{location}/unitKinds/{unitKind}"}
status: {etag: {}}
