kind: VertexAIEndpoint
message: google.cloud.aiplatform.v1.Endpoint
crd: {group: vertexai, otherVersions: [v1beta1]}
identity: {variables: {location: {name: region}}}
fields:
  encryption_spec: {immutable: true}
  encryption_spec.kms_key_name: {name: kmsKeyNameRef, ref: {kind: KMSCryptoKey}}
  network: {immutable: true, ref: {kind: ComputeNetwork, expand: "projects/{project}/global/networks/{network}"}}
