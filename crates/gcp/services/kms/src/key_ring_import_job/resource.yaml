kind: KMSKeyRingImportJob
message: google.cloud.kms.v1.ImportJob
crd: {flatStatus: true}
identity: {legacyStatusField: name, variables: {key_ring: {whole: true}}, idField: importJobId}
status: {attestation: {type: list}, name: {}, public_key: {type: list}}
extraFields:
  spec.resourceID: {ignored: "`importJobId` gives the id"}
