kind: AccessContextManagerGCPUserAccessBinding
message: google.identity.accesscontextmanager.v1.GcpUserAccessBinding
identity: {legacyStatusField: name, uniqueKey: [group_key]}
mask: {only: [access_levels]}
fields:
  access_levels: {ref: false}
status: {name: {moveTo: name}}
