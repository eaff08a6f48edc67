# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ApigeeEnvgroup
message: google.cloud.apigee.v1.GoogleCloudApigeeV1EnvironmentGroup
crd: {optional: [hostnames], otherVersions: [v1alpha1]}
identity:
  id: client
  variables: {organization: {ref: {kind: ApigeeOrganization}}}
methods:
  # The body has the id.
  create: {request: {name: none}}
fields:
  hostnames: {unordered: true}
status:
  name: {}
