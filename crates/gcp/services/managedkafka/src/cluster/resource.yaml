kind: ManagedKafkaCluster
message: google.cloud.managedkafka.v1.Cluster
crd: {otherVersions: [v1alpha1], version: v1beta1}
fields:
  gcp_config.access_config.network_configs.subnet: {name: subnetworkRef, ref: {kind: ComputeSubnetwork}}
  labels: {}
