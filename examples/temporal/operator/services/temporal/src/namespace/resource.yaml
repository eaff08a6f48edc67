# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: TemporalNamespace
message: temporal.api.workflowservice.v1.DescribeNamespaceResponse
methods:
  create: {request: {workflow_execution_retention_period: {field: config.workflow_execution_retention_ttl}}}
# An update takes an empty string for "no change", and can only add to `data`.
onRemove: keep
fields:
  namespace_info.data: {serviceKeys: ["*"], onRemove: keep}
