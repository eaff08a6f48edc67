kind: NetworkConnectivityRegionalEndpoint
message: google.cloud.regionalendpoints.v1.RegionalEndpoint
crd: {group: networkconnectivity}
acronyms: [API]
fields:
  address: {ref: {kind: ComputeAddress, valueFrom: [status.externalRef, status.selfLink], format: "{name}"}}
  network: {ref: {kind: ComputeNetwork}}
  subnetwork: {ref: {kind: ComputeSubnetwork}}
