kind: SecurityCenterManagementEventThreatDetectionCustomModule
message: google.cloud.securitycentermanagement.v1.EventThreatDetectionCustomModule
fields:
  config: {schemaless: true}
