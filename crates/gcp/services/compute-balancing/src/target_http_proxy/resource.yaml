# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeTargetHTTPProxy
message: google.cloud.compute.v1.TargetHttpProxy
presets: [selfLinked]
identity: {variables: {region: {required: true}}}
fields:
  description: {immutable: true}
  http_keep_alive_timeout_sec: {immutable: true}
  proxy_bind: {immutable: true}
  url_map: {ref: {kind: ComputeURLMap}}
status: {id: {also: [{name: proxyId}]}}
