kind: PubSubSnapshot
message: google.pubsub.v1.Snapshot
crd: {otherVersions: [v1alpha1], version: v1beta1}
methods: {create: {request: {subscription: {spec: pubSubSubscriptionRef}}}}
fields: {labels: {}}
status: {expire_time: {}}
extraFields:
  spec.pubSubSubscriptionRef: {ref: {kind: PubSubSubscription}}
