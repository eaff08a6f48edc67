kind: FirestoreField
message: google.firestore.admin.v1.Field
crd: {group: firestore, optional: [indexConfig.indexes.fields.vectorConfig.dimension]}
identity: {variables: {collection: {name: collectionGroup, ref: false}}}
methods:
  create: false
  # An update that sets nothing puts the field back to its defaults.
  delete: {name: UpdateField, request: {field.name: name, update_mask: {value: "indexConfig,ttlConfig"}}}
fields:
  ttl_config: {moveTo: ttlConfig.enabled, type: boolean}
  index_config.indexes: {unordered: true}
status: {index_config.reverting: {}}
