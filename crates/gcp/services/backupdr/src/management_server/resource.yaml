kind: BackupDRManagementServer
message: google.cloud.backupdr.v1.ManagementServer
acronyms: [ID, OAuth2, UI, URI]
fields:
  labels: {}
  networks.network: {ref: {kind: ComputeNetwork}}
status:
  ba_proxy_uri: {name: baProxyURIs}
