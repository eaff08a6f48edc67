kind: NetworkSecurityMirroringEndpointGroup
message: google.cloud.networksecurity.v1.MirroringEndpointGroup
crd: {requireSpec: false}
fields: {labels: {}}
