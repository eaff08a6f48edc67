# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ApigeeEnvironment
message: google.cloud.apigee.v1.GoogleCloudApigeeV1Environment
crd: {flatStatus: true}
identity:
  id: client
  variables: {organization: {name: apigeeOrganizationRef, ref: {kind: ApigeeOrganization}}}
methods:
  # The body has the id.
  create: {request: {name: none}}
fields:
  api_proxy_type: {immutable: true}
  deployment_type: {immutable: true}
  has_attached_flow_hooks: {outputOnly: true}
  properties: {omit: internal, because: a hook fills it from the map `spec.properties`}
  properties.property: {listKey: [name]}
extraFields:
  spec.properties: {type: {"*": string}, description: "The environment's properties, by name."}
  status.observedState: {type: {}}
