kind: BatchJob
message: google.cloud.batch.v1.Job
crd: {optional: [taskGroups, taskGroups.taskSpec]}
acronyms: [CPU, GB, IP, MiB, SSH, URI]
fields:
  AllocationPolicy.Disk.image: {ref: {kind: ComputeImage}}
  Environment.KMSEnvMap.key_name: {name: kmsKeyRef, ref: {kind: KMSCryptoKey}}
  allocation_policy.network.network_interfaces.network: {ref: {kind: ComputeNetwork}}
  allocation_policy.network.network_interfaces.subnetwork: {ref: {kind: ComputeSubnetwork}}
  allocation_policy.service_account.email: {moveTo: allocationPolicy.serviceAccountRef, ref: {kind: IAMServiceAccount}}
  notifications.pubsub_topic: {ref: {kind: PubSubTopic}}
  allocation_policy.labels: {serviceKeys: ["batch-*", "goog-*"]}
status: {name: {}}
