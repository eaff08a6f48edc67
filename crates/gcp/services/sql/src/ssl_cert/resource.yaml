# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: SQLSSLCert
message: google.cloud.sql.v1beta4.SslCert
crd: {flatStatus: true}
identity:
  id: server
  fields: {sha1_fingerprint: id}
  legacyStatusField: sha1Fingerprint
  variables:
    instance: {ref: {kind: SQLInstance, valueFrom: [status.externalRef, status.selfLink]}}
addedFields:
  cert_private_key: {}
  server_ca_cert: {description: The certificate of the instance's certificate authority.}
methods:
  create: {name: Insert, request: {body.common_name: {field: common_name}}}
  extra: [SqlInstancesService.Get]
createGraceSeconds: 60
issuedSecret:
  field: cert_private_key
  inStatus: {field: privateKey, unless: create-key-secret}
  key: client-key.pem
  within: client_cert
mockValues: {cert: "the certificate of {common_name}"}
fields:
  cert: &output {outputOnly: true}
  cert_private_key: {outputOnly: true, secret: true}
  cert_serial_number: *output
  common_name: {immutable: true, required: true}
  create_time: *output
  expiration_time: *output
  kind: {omit: internal, because: it only names the type of its message}
  self_link: *output
  server_ca_cert: {outputOnly: true, unreadable: false}
status:
  sha1_fingerprint: {}
extraFields:
  status.privateKey: {description: "The key, if the annotation create-key-secret was false."}
