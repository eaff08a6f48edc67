kind: CertificateManagerCertificateIssuanceConfig
message: google.cloud.certificatemanager.v1.CertificateIssuanceConfig
crd:
  optional: [certificateAuthorityConfig, certificateAuthorityConfig.certificateAuthorityServiceConfig.caPoolRef, keyAlgorithm, lifetime, rotationWindowPercentage]
