kind: NetworkSecurityMirroringDeployment
message: google.cloud.networksecurity.v1.MirroringDeployment
fields: {labels: {}}
