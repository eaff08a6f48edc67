kind: CertificateManagerTrustConfig
message: google.cloud.certificatemanager.v1.TrustConfig
acronyms: [CAs]
