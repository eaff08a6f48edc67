kind: PrivateCACertificateTemplate
message: google.cloud.security.privateca.v1.CertificateTemplate
crd: {flatStatus: true, version: v1beta1}
