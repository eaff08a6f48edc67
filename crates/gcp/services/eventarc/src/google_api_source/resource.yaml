kind: EventarcGoogleAPISource
message: google.cloud.eventarc.v1.GoogleApiSource
fields:
  destination: {name: messageBusRef}
  labels: {}
status: {etag: {}}
