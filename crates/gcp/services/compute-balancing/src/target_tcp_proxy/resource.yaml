# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeTargetTCPProxy
message: google.cloud.compute.v1.TargetTcpProxy
presets: [selfLinked]
fields: {service: {name: backendServiceRef, ref: {kind: ComputeBackendService}}}
status: {id: {also: [{name: proxyId}]}}
