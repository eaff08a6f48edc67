kind: StorageAnywhereCache
message: google.storage.control.v2.AnywhereCache
crd: {group: storage, otherVersions: [v1alpha1], version: v1beta1}
identity:
  variables: {project: {value: "_"}, bucket: {name: bucketRef, ref: {kind: StorageBucket}}}
  id: client
  idField: zone
fields:
  admission_policy: {default: admit-on-first-miss}
  ttl: {default: "86400s"}
  zone: {required: true}
extraFields:
  spec.desiredState: {unsupported: pausing and resuming a cache are not implemented}
  spec.resourceID: {ignored: a cache's id is its zone}
