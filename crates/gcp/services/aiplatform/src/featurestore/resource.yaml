kind: VertexAIFeaturestore
message: google.cloud.aiplatform.v1beta1.Featurestore
crd: {group: vertexai, optional: [onlineServingConfig.scaling.minNodeCount]}
acronyms: [TTL]
fields:
  encryption_spec.kms_key_name: {ref: {kind: KMSCryptoKey}}
  labels: {}
