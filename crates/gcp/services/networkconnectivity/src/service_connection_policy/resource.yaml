kind: NetworkConnectivityServiceConnectionPolicy
message: google.cloud.networkconnectivity.v1.ServiceConnectionPolicy
crd: {optional: [pscConfig.producerInstanceLocation], requireSpec: false}
acronyms: [ID]
status: {etag: {}}
