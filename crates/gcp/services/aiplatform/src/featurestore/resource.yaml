kind: VertexAIFeaturestore
message: google.cloud.aiplatform.v1beta1.Featurestore
crd: {group: vertexai, optional: [onlineServingConfig.scaling.minNodeCount]}
acronyms: [TTL]
mask: {descend: [online_serving_config], only: [labels, online_serving_config, online_storage_ttl_days]}
fields:
  encryption_spec.kms_key_name: {ref: {kind: KMSCryptoKey}}
  labels: {}
  online_serving_config.fixed_node_count: {onRemove: reset}
