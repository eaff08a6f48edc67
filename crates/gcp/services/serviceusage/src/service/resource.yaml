kind: Service
message: google.api.serviceusage.v1.Service
crd: {version: v1beta1}
identity: {id: client, patterns: ["projects/{project}/services/{service}"]}
methods:
  create: {name: EnableService, request: {name: name}}
  delete: {name: DisableService, request: {disable_dependent_services: {annotation: disable-dependent-services}}}
  # Unfiltered, it would page through the thousands of services that could be enabled.
  list: {request: {filter: {value: "state:ENABLED"}}}
absentWhen: {field: state, values: [DISABLED]}
shared: true
annotations:
  disable-on-destroy: {"true": nothing, "false": abandon}
  disable-dependent-services: {"true": nothing, "false": nothing}
fields:
  config: {omit: internal, because: "it describes the API, and can take hundreds of kilobytes"}
  parent: {outputOnly: true}
  state: {outputOnly: true}
