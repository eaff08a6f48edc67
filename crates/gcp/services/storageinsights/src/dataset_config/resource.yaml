kind: StorageInsightsDatasetConfig
message: google.cloud.storageinsights.v1.DatasetConfig
fields:
  DatasetConfig.CloudStorageBuckets.CloudStorageBucket.bucket_name: {ref: {kind: StorageBucket}}
  cloud_storage_object_path: {moveTo: cloudStorageObjectRef.object}
  labels: {}
extraFields:
  spec.cloudStorageObjectRef.bucketRef: {type: ref, unsupported: no field of the API is known to take it}
