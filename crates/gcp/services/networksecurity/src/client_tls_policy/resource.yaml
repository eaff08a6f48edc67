kind: NetworkSecurityClientTLSPolicy
message: google.cloud.networksecurity.v1.ClientTlsPolicy
crd: {flatStatus: true, version: v1beta1}
