kind: VertexAITensorboard
message: google.cloud.aiplatform.v1beta1.Tensorboard
crd: {group: vertexai}
identity: {variables: {location: {name: region}}}
absent: [{code: INVALID_ARGUMENT, message: Invalid Tensorboard reso}]
fields:
  encryption_spec.kms_key_name: {ref: {kind: KMSCryptoKey}}
status: {name: {}}
