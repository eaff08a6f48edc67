kind: AlloyDBUser
message: google.cloud.alloydb.v1beta.User
crd: {version: v1beta1}
identity: {legacyStatusField: name}
fields:
  database_roles: {serviceMembers: [alloydbiamuser]}
  user_type: {immutable: true}
status:
  name: {moveTo: name}
