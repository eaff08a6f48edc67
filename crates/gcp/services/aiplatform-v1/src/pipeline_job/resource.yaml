kind: VertexAIPipelineJob
message: google.cloud.aiplatform.v1.PipelineJob
crd:
  group: aiplatform
  optional: [encryptionSpec.kmsKeyRef, pscInterfaceConfig.dnsPeeringConfigs.domain, pscInterfaceConfig.dnsPeeringConfigs.targetNetworkRef, pscInterfaceConfig.dnsPeeringConfigs.targetProject, runtimeConfig.gcsOutputDirectory]
acronyms: [ID, IP, URI]
labels: {serviceKeys: [vertex-ai-pipelines-run-billing-id]}
methods: {extra: [CancelPipelineJob]}
fields:
  encryption_spec.kms_key_name: {ref: {kind: KMSCryptoKey}}
  labels: {}
  pipeline_spec: {schemaless: true}
  psc_interface_config.dns_peering_configs.target_network: {ref: {kind: ComputeNetwork, format: "{id}"}}
  service_account: {ref: {kind: IAMServiceAccount}}
status:
  job_detail.pipeline_context.metadata: {schemaless: true}
  job_detail.pipeline_run_context.metadata: {schemaless: true}
  job_detail.task_details.execution.metadata: {schemaless: true}
  name: {}
