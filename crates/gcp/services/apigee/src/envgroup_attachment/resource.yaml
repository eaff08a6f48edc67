# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ApigeeEnvgroupAttachment
message: google.cloud.apigee.v1.GoogleCloudApigeeV1EnvironmentGroupAttachment
crd: {optional: [environmentRef], otherVersions: [v1alpha1]}
identity: {uniqueKey: [environment]}
fields:
  environment: {ref: {kind: ApigeeEnvironment, format: "{id}"}}
status:
  created_at: {type: string}
