kind: PubSubLiteTopic
message: google.cloud.pubsublite.v1.Topic
identity: {variables: {location: {name: zone}}}
fields:
  reservation_config.throughput_reservation: {ref: false, resourceName: true}
  retention_config.per_partition_bytes: {type: string}
extraFields:
  spec.region: {ignored: "`zone` gives the region"}
