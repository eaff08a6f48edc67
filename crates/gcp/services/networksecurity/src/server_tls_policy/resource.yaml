kind: NetworkSecurityServerTLSPolicy
message: google.cloud.networksecurity.v1.ServerTlsPolicy
crd: {flatStatus: true, version: v1beta1}
