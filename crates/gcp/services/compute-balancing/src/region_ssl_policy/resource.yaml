# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeRegionSSLPolicy
message: google.cloud.compute.v1.SslPolicy
presets: [selfLinked]
crd: {version: v1alpha1}
identity: {patterns: ["projects/{project}/regions/{region}/sslPolicies/{ssl_policy}"]}
fields:
  custom_features: {unordered: true}
  description: {immutable: true}
status: {fingerprint: {}}
