kind: CloudDeployDeliveryPipeline
message: google.cloud.deploy.v1.DeliveryPipeline
crd:
  group: clouddeploy
  optional: [serialPipeline.stages.deployParameters.values, serialPipeline.stages.strategy.canary.canaryDeployment.percentages, serialPipeline.stages.strategy.canary.customCanaryDeployment.phaseConfigs, serialPipeline.stages.strategy.canary.customCanaryDeployment.phaseConfigs.percentage, serialPipeline.stages.strategy.canary.customCanaryDeployment.phaseConfigs.phaseID, serialPipeline.stages.strategy.canary.runtimeConfig.kubernetes.gatewayServiceMesh.deployment, serialPipeline.stages.strategy.canary.runtimeConfig.kubernetes.gatewayServiceMesh.httpRoute, serialPipeline.stages.strategy.canary.runtimeConfig.kubernetes.gatewayServiceMesh.routeDestinations.destinationIDs, serialPipeline.stages.strategy.canary.runtimeConfig.kubernetes.gatewayServiceMesh.service, serialPipeline.stages.strategy.canary.runtimeConfig.kubernetes.serviceNetworking.deployment, serialPipeline.stages.strategy.canary.runtimeConfig.kubernetes.serviceNetworking.service]
  otherVersions: [v1alpha1]
  shortNames: [gcpdeploydeliverypipeline, gcpdeploydeliverypipelines]
  version: v1beta1
acronyms: [ID, IDs]
