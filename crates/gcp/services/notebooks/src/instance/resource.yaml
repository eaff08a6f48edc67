kind: NotebookInstance
message: google.cloud.notebooks.v1.Instance
crd: {optional: [containerImage.repository, machineType, vmImage.project], otherVersions: [v1alpha1], version: v1beta1}
acronyms: [GB, IP, OS, URI, VTPM]
identity: {variables: {location: {name: zone}}}
methods:
  routes: [{name: UpdateShieldedInstanceConfig, fields: [shielded_instance_config]}, {name: SetInstanceLabels, fields: [labels]}, {name: SetInstanceMachineType, fields: [machine_type]}]
fields:
  kms_key: {ref: {kind: KMSCryptoKey}}
  labels: {}
  network: {ref: {kind: ComputeNetwork}}
  service_account: {ref: {kind: IAMServiceAccount}}
  subnet: {ref: {kind: ComputeSubnetwork}}
  machine_type: {resourceName: true}
  metadata: {serviceKeys: ["*"]}
