kind: DatastreamRoute
message: google.cloud.datastream.v1.Route
crd: {optional: [destinationAddress, displayName]}
fields: {labels: {}}
