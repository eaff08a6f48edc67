kind: VertexAIDeploymentResourcePool
message: google.cloud.aiplatform.v1beta1.DeploymentResourcePool
crd:
  group: vertexai
  optional: [dedicatedResources, dedicatedResources.autoscalingMetricSpecs.metricName, dedicatedResources.machineSpec, dedicatedResources.machineSpec.reservationAffinity.reservationAffinityType, dedicatedResources.minReplicaCount]
fields:
  dedicated_resources.machine_spec.reservation_affinity.values: {ref: false}
  encryption_spec.kms_key_name: {ref: {kind: KMSCryptoKey}}
  service_account: {ref: {kind: IAMServiceAccount}}
  dedicated_resources.min_replica_count: {immutable: false}
  dedicated_resources.max_replica_count: {immutable: false}
