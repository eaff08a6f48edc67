kind: NetworkSecuritySACRealm
message: google.cloud.networksecurity.v1.SACRealm
fields: {labels: {}}
