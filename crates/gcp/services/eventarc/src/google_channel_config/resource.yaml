kind: EventarcGoogleChannelConfig
message: google.cloud.eventarc.v1.GoogleChannelConfig
extraFields:
  spec.resourceID: {ignored: "there is only one such resource, so it has no id"}
