# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeTargetSSLProxy
message: google.cloud.compute.v1.TargetSslProxy
presets: [selfLinked]
fields:
  certificate_map: {ref: {kind: CertificateManagerCertificateMap, format: "//certificatemanager.googleapis.com/{name}"}}
  service: {name: backendServiceRef, ref: {kind: ComputeBackendService}}
  ssl_certificates: {name: sslCertificates, ref: {kind: ComputeSSLCertificate}}
  ssl_policy: {ref: {kind: ComputeSSLPolicy}}
status: {id: {also: [{name: proxyId}]}}
