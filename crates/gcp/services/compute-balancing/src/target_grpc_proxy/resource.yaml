# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeTargetGRPCProxy
message: google.cloud.compute.v1.TargetGrpcProxy
presets: [selfLinked]
fields:
  description: {immutable: true}
  url_map: {ref: {kind: ComputeURLMap}}
  validate_for_proxyless: {immutable: true}
status: {fingerprint: {}}
