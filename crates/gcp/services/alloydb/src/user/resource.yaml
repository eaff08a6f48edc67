kind: AlloyDBUser
message: google.cloud.alloydb.v1beta.User
crd: {version: v1beta1}
identity: {legacyStatusField: name}
status:
  name: {moveTo: name}
