kind: PubSubSchema
message: google.pubsub.v1.Schema
crd: {version: v1beta1}
