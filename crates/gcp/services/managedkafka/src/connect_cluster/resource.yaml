kind: ManagedKafkaConnectCluster
message: google.cloud.managedkafka.v1.ConnectCluster
fields:
  gcp_config.access_config.network_configs.additional_subnets: {ref: {kind: ComputeSubnetwork}}
  gcp_config.access_config.network_configs.primary_subnet: {ref: {kind: ComputeSubnetwork}}
  gcp_config.secret_paths: {name: secretPaths}
  kafka_cluster: {name: clusterRef, ref: {kind: ManagedKafkaCluster}}
  labels: {}
