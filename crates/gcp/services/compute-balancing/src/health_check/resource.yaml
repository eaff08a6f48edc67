# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeHealthCheck
message: google.cloud.compute.v1.HealthCheck
presets: [selfLinked]
identity: {variables: {region: {required: true}}}
status: {type: {}}
