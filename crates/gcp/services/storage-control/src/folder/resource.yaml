kind: StorageFolder
message: google.storage.control.v2.Folder
crd: {group: storage, optional: [storagebucketRef]}
identity:
  idForm: folder
  variables: {bucket: {name: storagebucketRef, ref: {kind: StorageBucket}}, project: {value: "_"}}
extraFields:
  spec.projectRef: {type: ref, ignored: a bucket's name is global}
