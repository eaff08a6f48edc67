kind: NetworkSecurityTLSInspectionPolicy
message: google.cloud.networksecurity.v1.TlsInspectionPolicy
crd: {requireSpec: false}
acronyms: [CA, TLS]
