kind: NetworkSecurityDNSThreatDetector
message: google.cloud.networksecurity.v1.DnsThreatDetector
fields: {labels: {}}
extraFields:
  spec.description: {ignored: the API has no description}
