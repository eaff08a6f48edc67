kind: HealthcareDICOMStore
message: google.cloud.healthcare.v1.DicomStore
identity: {legacyStatusField: selfLink, variables: {dataset: {whole: true}}}
status: {name: {moveTo: selfLink}}
