kind: HealthcareDataset
message: google.cloud.healthcare.v1.Dataset
identity: {legacyStatusField: selfLink}
fields:
  encryption_spec: {immutable: true}
status: {name: {moveTo: selfLink}}
