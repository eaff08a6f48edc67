kind: WorkstationConfig
message: google.cloud.workstations.v1.WorkstationConfig
crd: {otherVersions: [v1alpha1], requireSpec: false, version: v1beta1}
acronyms: [GB, IP, PD, VTPM]
identity: {variables: {workstation_cluster: {name: parentRef}}}
mask: {leaves: [host, container]}
fields:
  annotations: {entries: {key: key, value: value}}
  container.env: {entries: {key: name, value: value}}
  encryption_key.kms_key: {name: kmsCryptoKeyRef, ref: {kind: KMSCryptoKey}}
  encryption_key.kms_key_service_account: {name: serviceAccountRef, ref: {kind: IAMServiceAccount}}
  host.gce_instance.service_account: {ref: {kind: IAMServiceAccount}}
  labels: {entries: {key: key, value: value}}
status:
  conditions: {name: gcpConditions}
  etag: {}
