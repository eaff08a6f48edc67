kind: AssetFeed
message: google.cloud.asset.v1.Feed
crd: {otherVersions: [v1alpha1], version: v1beta1}
fields:
  feed_output_config.pubsub_destination.topic: {ref: {kind: PubSubTopic}}
