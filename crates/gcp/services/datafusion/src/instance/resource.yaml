kind: DataFusionInstance
message: google.cloud.datafusion.v1.Instance
crd: {flatStatus: true, version: v1beta1}
mask:
  only: [dataproc_service_account, enable_rbac, enable_stackdriver_logging, enable_stackdriver_monitoring, labels, version]
fields:
  available_version: {outputOnly: true}
  dataproc_service_account: {ref: {kind: IAMServiceAccount}}
  network_config.network: {ref: {kind: ComputeNetwork}}
  options: {serviceKeys: ["*"]}
  version: {alias: true}
