kind: FirestoreIndex
message: google.firestore.admin.v1.Index
crd: {group: firestore, optional: [database], requireSpec: false, version: v1beta1}
identity: {legacyStatusField: name, variables: {collection: {ref: false}, database: {default: (default), ref: false}}}
fields:
  query_scope: {createDefault: COLLECTION}
status:
  name: {moveTo: name}
health: {states: {NEEDS_REPAIR: Failing}}
