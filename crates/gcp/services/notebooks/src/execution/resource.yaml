kind: NotebooksExecution
message: google.cloud.notebooks.v1.Execution
crd: {optional: [executionTemplate.scaleTier]}
acronyms: [URI]
fields:
  execution_template.dataproc_parameters.cluster: {ref: {kind: DataprocCluster}}
  execution_template.service_account: {ref: {kind: IAMServiceAccount}}
  execution_template.vertex_ai_parameters.network: {ref: {kind: ComputeNetwork}}
