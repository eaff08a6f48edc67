kind: DataprocBatch
message: google.cloud.dataproc.v1.Batch
regionalEndpoint: "{location}-dataproc.googleapis.com"
crd: {optional: [pysparkBatch.mainPythonFileURI, sparkRBatch.mainRFileURI, sparkSQLBatch.queryFileURI]}
acronyms: [GB, SQL, TTL, URI, URIs]
identity: {variables: {location: {default: global}}}
fields:
  environment_config.execution_config.service_account: {ref: {kind: IAMServiceAccount}}
  environment_config.execution_config.staging_bucket: {ref: {kind: StorageBucket}}
  environment_config.peripherals_config.metastore_service: {ref: false}
  environment_config.peripherals_config.spark_history_server_config.dataproc_cluster: {ref: {kind: DataprocCluster}}
  labels: {}
  runtime_config.properties: {serviceKeys: ["*"]}
  runtime_config.version: {alias: true}
