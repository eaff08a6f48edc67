kind: VertexAIDataset
message: google.cloud.aiplatform.v1.Dataset
crd: {group: vertexai, optional: [encryptionSpec.kmsKeyNameRef, region], otherVersions: [v1alpha1], version: v1beta1}
identity: {variables: {location: {name: region}}, legacyStatusField: observedState.name}
mask: {only: [description, display_name, labels]}
fields:
  encryption_spec.kms_key_name: {name: kmsKeyNameRef, ref: {kind: KMSCryptoKey}}
  metadata: {required: false}
status: {name: {}}
