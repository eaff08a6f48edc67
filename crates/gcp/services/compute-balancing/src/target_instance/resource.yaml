# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeTargetInstance
message: google.cloud.compute.v1.TargetInstance
presets: [selfLinked]
fields:
  instance: {ref: {kind: ComputeInstance}}
  network: {ref: {kind: ComputeNetwork}}
  security_policy: {ref: {kind: ComputeSecurityPolicy}}
