kind: HypercomputeClusterCluster
message: google.cloud.hypercomputecluster.v1.Cluster
crd:
  optional: [computeResources.config, computeResources.config.newFlexStartInstances.machineType, computeResources.config.newFlexStartInstances.maxDuration, computeResources.config.newFlexStartInstances.zone, computeResources.config.newOnDemandInstances.machineType, computeResources.config.newOnDemandInstances.zone, computeResources.config.newSpotInstances.machineType, computeResources.config.newSpotInstances.zone, networkResources.config.existingNetwork.networkRef, networkResources.config.existingNetwork.subnetworkRef, networkResources.config.newNetwork.networkRef, orchestrator.slurm.loginNodes, orchestrator.slurm.loginNodes.bootDisk.sizeGB, orchestrator.slurm.loginNodes.bootDisk.type, orchestrator.slurm.loginNodes.count, orchestrator.slurm.loginNodes.machineType, orchestrator.slurm.loginNodes.storageConfigs.id, orchestrator.slurm.loginNodes.storageConfigs.localMount, orchestrator.slurm.loginNodes.zone, orchestrator.slurm.nodeSets.computeInstance.bootDisk.sizeGB, orchestrator.slurm.nodeSets.computeInstance.bootDisk.type, orchestrator.slurm.nodeSets.id, orchestrator.slurm.nodeSets.storageConfigs.id, orchestrator.slurm.nodeSets.storageConfigs.localMount, orchestrator.slurm.partitions.id, orchestrator.slurm.partitions.nodeSetIds, storageResources.config, storageResources.config.existingBucket.bucketRef, storageResources.config.existingFilestore.filestoreRef, storageResources.config.existingLustre.lustre, storageResources.config.newBucket.autoclass.enabled, storageResources.config.newBucket.bucketRef, storageResources.config.newBucket.hierarchicalNamespace.enabled, storageResources.config.newFilestore.fileShares, storageResources.config.newFilestore.fileShares.capacityGB, storageResources.config.newFilestore.fileShares.fileShare, storageResources.config.newFilestore.filestoreRef, storageResources.config.newFilestore.tier, storageResources.config.newLustre.capacityGB, storageResources.config.newLustre.filesystem, storageResources.config.newLustre.lustre]
acronyms: [GB, ID, IPs, OS]
fields:
  BootDisk.type: {ref: false}
  compute_resources.config.new_reserved_instances.reservation: {ref: false}
  labels: {}
  storage_resources.config.existing_lustre.lustre: {ref: false}
extraFields:
  spec.networkResources.network.network: {ignored: the service sets it}
  spec.networkResources.network.subnetwork: {ignored: the service sets it}
  spec.storageResources.bucket.bucket: {ignored: the service sets it}
  spec.storageResources.filestore.filestore: {ignored: the service sets it}
  spec.storageResources.lustre.lustre: {ignored: the service sets it}
