kind: NetworkSecuritySecurityProfileGroup
message: google.cloud.networksecurity.v1.SecurityProfileGroup
acronyms: [ID]
fields: {labels: {}}
status: {etag: {}}
