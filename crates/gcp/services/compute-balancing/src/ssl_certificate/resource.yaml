# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeSSLCertificate
message: google.cloud.compute.v1.SslCertificate
presets: [selfLinked]
identity: {variables: {region: {required: true}}}
fields:
  certificate: {secret: true}
  managed: {omit: internal, because: that is a ComputeManagedSSLCertificate}
  private_key: {immutable: true}
  self_managed: {omit: internal, because: certificate and private_key say the same}
  type: {omit: internal, because: it is always SELF_MANAGED}
status: {id: {also: [{name: certificateId}]}}
