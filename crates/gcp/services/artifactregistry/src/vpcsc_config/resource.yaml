kind: ArtifactRegistryVPCSCConfig
message: google.devtools.artifactregistry.v1.VPCSCConfig
extraFields:
  spec.resourceID: {ignored: "there is only one such resource, so it has no id"}
  status.observedState: {type: {}}
