kind: NetworkSecurityAddressGroup
message: google.cloud.networksecurity.v1.AddressGroup
fields:
  capacity: {immutable: true}
  items: {unordered: true}
  labels: {}
  type: {immutable: true}
