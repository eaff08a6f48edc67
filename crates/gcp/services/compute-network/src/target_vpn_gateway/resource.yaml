# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeTargetVPNGateway
message: google.cloud.compute.v1.TargetVpnGateway
presets: [selfLinked]
fields: {network: {ref: {kind: ComputeNetwork}}}
status: {id: {also: [{name: gatewayId}]}}
