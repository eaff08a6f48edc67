# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeSSLPolicy
message: google.cloud.compute.v1.SslPolicy
presets: [selfLinked]
identity: {patterns: ["projects/{project}/global/sslPolicies/{ssl_policy}"]}
fields:
  custom_features: {unordered: true}
  description: {immutable: true}
status: {fingerprint: {}}
