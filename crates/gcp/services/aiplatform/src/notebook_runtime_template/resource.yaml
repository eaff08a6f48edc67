kind: ColabRuntimeTemplate
message: google.cloud.aiplatform.v1beta1.NotebookRuntimeTemplate
crd:
  group: colab
  optional: [displayName, encryptionSpec.kmsKeyRef, idleShutdownConfig.idleTimeout, machineSpec.reservationAffinity.reservationAffinityType]
acronyms: [GB, VM]
mask: {leaves: [encryption_spec]}
fields:
  encryption_spec.kms_key_name: {ref: {kind: KMSCryptoKey}}
  labels: {}
  machine_spec.reservation_affinity.values: {ref: false}
  service_account: {ref: {kind: IAMServiceAccount}}
  euc_config: {immutable: true}
status: {etag: {}}
