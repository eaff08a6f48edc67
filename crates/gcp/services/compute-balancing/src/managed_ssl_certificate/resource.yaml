# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeManagedSSLCertificate
message: google.cloud.compute.v1.SslCertificate
crd: {otherVersions: [v1beta1], version: v1alpha1}
identity: {patterns: ["projects/{project}/global/sslCertificates/{ssl_certificate}"]}
fields:
  certificate: {omit: internal, because: that is a ComputeSSLCertificate}
  private_key: {omit: internal, because: that is a ComputeSSLCertificate}
  self_managed: {omit: internal, because: that is a ComputeSSLCertificate}
  type: {createDefault: MANAGED}
status: {id: {name: certificateID}}
