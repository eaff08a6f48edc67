kind: CertificateManagerCertificate
message: google.cloud.certificatemanager.v1.Certificate
crd: {otherVersions: [v1alpha1], version: v1beta1}
fields:
  managed.dns_authorizations: {name: dnsAuthorizationsRefs}
  self_managed.pem_certificate: {also: [{name: certificatePem}], secret: true, type: string}
  self_managed.pem_private_key: {also: [{name: privateKeyPem}]}
  managed: {immutable: true}
status:
  managed.provisioning_issue: {type: list}
extraFields:
  spec.managed.authorizationAttemptInfo: {ignored: the service sets it, type: [{details: string, domain: string, failureReason: string, state: string}]}
  spec.managed.provisioningIssue: {ignored: the service sets it, type: [{details: string, reason: string}]}
  spec.managed.state: {ignored: the service sets it}
