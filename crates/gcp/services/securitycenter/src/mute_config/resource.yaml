kind: SecurityCenterMuteConfig
message: google.cloud.securitycenter.v1.MuteConfig
fields:
  type: {immutable: true}
