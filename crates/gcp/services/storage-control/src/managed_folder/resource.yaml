kind: StorageManagedFolder
message: google.storage.control.v2.ManagedFolder
crd: {group: storage, optional: [storagebucketRef]}
identity:
  variables: {bucket: {name: storagebucketRef, ref: {kind: StorageBucket}}, project: {value: "_"}}
  idForm: folder
extraFields:
  spec.projectRef: {type: ref, ignored: a bucket's name is global}
