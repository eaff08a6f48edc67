# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeTargetHTTPSProxy
message: google.cloud.compute.v1.TargetHttpsProxy
presets: [selfLinked]
identity: {variables: {region: {required: true}}}
fields:
  certificate_map: {ref: {kind: CertificateManagerCertificateMap, format: "//certificatemanager.googleapis.com/{name}"}}
  description: {immutable: true}
  http_keep_alive_timeout_sec: {immutable: true}
  proxy_bind: {immutable: true}
  server_tls_policy: {ref: {kind: NetworkSecurityServerTLSPolicy, format: "//networksecurity.googleapis.com/{name}"}}
  ssl_certificates:
    name: sslCertificates
    ref: {kind: ComputeSSLCertificate, otherKinds: [ComputeManagedSSLCertificate]}
    also:
      - name: certificateManagerCertificates
        ref: {kind: CertificateManagerCertificate, format: "//certificatemanager.googleapis.com/{name}"}
  ssl_policy: {ref: {kind: ComputeSSLPolicy}}
  url_map: {ref: {kind: ComputeURLMap}}
status: {fingerprint: {moveTo: observedState.fingerprint}, id: {also: [{name: proxyId}]}}
