kind: DataprocCluster
message: google.cloud.dataproc.v1.Cluster
crd: {flatStatus: true, version: v1beta1}
acronyms: [IP, IPv6]
identity: {variables: {region: {name: location}}}
mask:
  descend: [config, config.worker_config, config.secondary_worker_config, config.lifecycle_config, config.autoscaling_config, config.security_config, config.security_config.identity_config]
fields:
  AcceleratorConfig.accelerator_type_uri: {name: acceleratorType, resourceName: true}
  InstanceGroupConfig.image_uri: {name: imageRef, ref: {kind: ComputeImage}}
  InstanceGroupConfig.machine_type_uri: {name: machineType, resourceName: true}
  config.autoscaling_config.policy_uri: {name: policyRef, ref: {kind: DataprocAutoscalingPolicy}}
  config.config_bucket: {name: stagingBucketRef, ref: {kind: StorageBucket}}
  config.encryption_config.gce_pd_kms_key_name: {ref: {kind: KMSCryptoKey}}
  config.gce_cluster_config.network_uri: {name: networkRef, ref: {kind: ComputeNetwork}}
  config.gce_cluster_config.node_group_affinity.node_group_uri: {name: nodeGroupRef, ref: true}
  config.gce_cluster_config.service_account: {ref: {kind: IAMServiceAccount}}
  config.gce_cluster_config.subnetwork_uri: {name: subnetworkRef, ref: {kind: ComputeSubnetwork}}
  config.gce_cluster_config.zone_uri: {name: zone, resourceName: true}
  config.security_config.kerberos_config.cross_realm_trust_shared_password_uri: {name: crossRealmTrustSharedPassword}
  config.security_config.kerberos_config.kdc_db_key_uri: {name: kdcDbKey}
  config.security_config.kerberos_config.key_password_uri: {name: keyPassword}
  config.security_config.kerberos_config.keystore_password_uri: {name: keystorePassword}
  config.security_config.kerberos_config.keystore_uri: {name: keystore}
  config.security_config.kerberos_config.kms_key_uri: {name: kmsKeyRef, ref: {kind: KMSCryptoKey}}
  config.security_config.kerberos_config.root_principal_password_uri: {name: rootPrincipalPassword}
  config.security_config.kerberos_config.truststore_password_uri: {name: truststorePassword}
  config.security_config.kerberos_config.truststore_uri: {name: truststore}
  config.temp_bucket: {ref: {kind: StorageBucket}}
  virtual_cluster_config.auxiliary_services_config.spark_history_server_config.dataproc_cluster: {ref: {kind: DataprocCluster}}
  virtual_cluster_config.kubernetes_cluster_config.gke_cluster_config.node_pool_target.node_pool: {ref: {kind: ContainerNodePool}}
  virtual_cluster_config.kubernetes_cluster_config.gke_cluster_config.node_pool_target.node_pool_config.config.boot_disk_kms_key: {ref: false}
  virtual_cluster_config.staging_bucket: {ref: {kind: StorageBucket}}
  config.software_config.properties: {serviceKeys: ["*"]}
  config.software_config.image_version: {alias: true}
  config.software_config.optional_components: {unordered: true}
  config.gce_cluster_config.tags: {unordered: true}
  config.gce_cluster_config.service_account_scopes:
    serviceMembers:
    - https://www.googleapis.com/auth/cloud.useraccounts.readonly
    - https://www.googleapis.com/auth/devstorage.read_write
    - https://www.googleapis.com/auth/logging.write
status:
  metrics.hdfs_metrics: {itemType: string}
  metrics.yarn_metrics: {itemType: string}
extraFields:
  spec.virtualClusterConfig.kubernetesClusterConfig.gkeClusterConfig.nodePoolTarget.nodePoolConfig.config.ephemeralStorageConfig: {type: {localSsdCount: integer}, unsupported: no field of the API is known to take it}
