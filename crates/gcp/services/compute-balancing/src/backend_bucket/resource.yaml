# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeBackendBucket
message: google.cloud.compute.v1.BackendBucket
presets: [selfLinked]
identity: {patterns: ["projects/{project}/global/backendBuckets/{backend_bucket}"]}
fields:
  bucket_name: {ref: {kind: StorageBucket}}
  edge_security_policy: {expand: "projects/{project}/global/securityPolicies/{policy}"}
