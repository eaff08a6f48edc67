kind: CertificateManagerDNSAuthorization
message: google.cloud.certificatemanager.v1.DnsAuthorization
crd: {otherVersions: [v1alpha1], version: v1beta1}
identity: {variables: {location: {default: global}}}
status:
  dns_resource_record: {moveTo: dnsResourceRecord, type: list}
