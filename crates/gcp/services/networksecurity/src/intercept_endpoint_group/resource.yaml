kind: NetworkSecurityInterceptEndpointGroup
message: google.cloud.networksecurity.v1.InterceptEndpointGroup
fields: {labels: {}}
