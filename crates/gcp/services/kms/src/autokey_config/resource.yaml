kind: KMSAutokeyConfig
message: google.cloud.kms.v1.AutokeyConfig
crd: {otherVersions: [v1alpha1], version: v1beta1}
methods:
  delete:
    name: UpdateAutokeyConfig
    request:
      autokey_config.name: name
      autokey_config.key_project_resolution_mode: {value: DISABLED}
      update_mask: {value: "keyProject,keyProjectResolutionMode"}
fields:
  key_project: {name: keyProject, ref: {kind: Project}}
