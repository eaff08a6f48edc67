kind: FirestoreField
message: google.firestore.admin.v1.Field
crd: {group: firestore, optional: [indexConfig.indexes.fields.vectorConfig.dimension]}
identity: {variables: {collection: {name: collectionGroup, ref: false}}}
fields:
  ttl_config: {moveTo: ttlConfig.enabled, type: boolean}
status: {index_config.reverting: {}}
