kind: VertexAIFeatureOnlineStore
message: google.cloud.aiplatform.v1.FeatureOnlineStore
crd:
  group: aiplatform
  optional: [bigtable.autoScaling, bigtable.autoScaling.maxNodeCount, bigtable.autoScaling.minNodeCount, dedicatedServingEndpoint.privateServiceConnectConfig.enablePrivateServiceConnect, dedicatedServingEndpoint.privateServiceConnectConfig.pscAutomationConfigs.networkRef, dedicatedServingEndpoint.privateServiceConnectConfig.pscAutomationConfigs.projectID, encryptionSpec.kmsKeyRef]
acronyms: [ID]
mask: {only: [labels, bigtable]}
fields:
  dedicated_serving_endpoint.private_service_connect_config.psc_automation_configs.network: {ref: {kind: ComputeNetwork}}
  encryption_spec.kms_key_name: {ref: {kind: KMSCryptoKey}}
  labels: {}
  optimized: {type: json}
status: {etag: {}}
