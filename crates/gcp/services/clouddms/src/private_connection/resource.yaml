kind: CloudDMSPrivateConnection
message: google.cloud.clouddms.v1.PrivateConnection
crd: {optional: [location, vpcPeeringConfig.subnet, vpcPeeringConfig.vpcNameRef]}
fields:
  labels: {}
  vpc_peering_config.vpc_name: {name: vpcNameRef}
