kind: DataplexTask
message: google.cloud.dataplex.v1.Task
crd: {optional: [lakeRef, triggerSpec, triggerSpec.type]}
acronyms: [URI, URIs]
fields:
  execution_spec.kms_key: {ref: {kind: KMSCryptoKey}}
  execution_spec.project: {ref: {format: "{id}", kind: Project}}
  execution_spec.service_account: {ref: {kind: IAMServiceAccount}}
