kind: StorageAnywhereCache
message: google.storage.control.v2.AnywhereCache
crd: {group: storage, otherVersions: [v1alpha1], version: v1beta1}
identity:
  variables: {project: {value: "_"}, bucket: {name: bucketRef, ref: {kind: StorageBucket}}}
  id: client
  idField: zone
methods:
  routes: [{name: ResumeAnywhereCache, fields: [state], request: {}}]
  extra: [PauseAnywhereCache, DisableAnywhereCache]
fields:
  admission_policy: {default: admit-on-first-miss}
  ttl: {default: "86400s"}
  zone: {required: true}
  state: {name: desiredState, outputOnly: false, default: running, because: three methods change it}
status: {state: {}}
extraFields:
  spec.resourceID: {ignored: a cache's id is its zone}
