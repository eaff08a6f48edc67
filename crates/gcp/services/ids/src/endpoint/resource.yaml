kind: CloudIDSEndpoint
message: google.cloud.cloudids.v1.Endpoint
crd: {otherVersions: [v1beta1], group: cloudids}
acronyms: [IP]
mask: {only: [threat_exceptions]}
fields:
  network: {ref: {kind: ComputeNetwork}}
  threat_exceptions: {unordered: true}
