kind: PubSubSchema
message: google.pubsub.v1.Schema
crd: {version: v1beta1}
methods: {update: {name: CommitSchema, request: {name: name, schema: body}}}
fields:
  type: {immutable: true}
