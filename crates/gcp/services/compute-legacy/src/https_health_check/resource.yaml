# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeHTTPSHealthCheck
message: google.cloud.compute.legacy.v1.HttpsHealthCheck2
presets: [selfLinked]
identity: {id: client}
fields:
  creation_timestamp: {outputOnly: true}
  id: {outputOnly: true}
  kind: {outputOnly: true}
  self_link: {outputOnly: true}
