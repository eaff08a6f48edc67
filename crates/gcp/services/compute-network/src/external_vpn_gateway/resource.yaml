# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeExternalVPNGateway
message: google.cloud.compute.v1.ExternalVpnGateway
presets: [selfLinked]
fields: {interfaces: {name: interface}}
status: {label_fingerprint: {}}
