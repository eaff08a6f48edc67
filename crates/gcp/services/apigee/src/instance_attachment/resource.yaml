# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ApigeeInstanceAttachment
message: google.cloud.apigee.v1.GoogleCloudApigeeV1InstanceAttachment
crd: {otherVersions: [v1alpha1]}
identity: {uniqueKey: [environment]}
fields:
  environment: {ref: {kind: ApigeeEnvironment, format: "{id}"}, required: true}
status:
  created_at: {type: string}
