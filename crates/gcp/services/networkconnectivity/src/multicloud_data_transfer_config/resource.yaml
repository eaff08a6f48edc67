kind: NetworkConnectivityMulticloudDataTransferConfig
message: google.cloud.networkconnectivity.v1.MulticloudDataTransferConfig
fields: {labels: {}}
