kind: NetworkSecurityBackendAuthenticationConfig
message: google.cloud.networksecurity.v1.BackendAuthenticationConfig
identity: {variables: {location: {default: global}}}
fields: {labels: {}}
status: {etag: {}}
