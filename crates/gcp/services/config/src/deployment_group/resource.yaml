kind: ConfigDeploymentGroup
message: google.cloud.config.v1.DeploymentGroup
crd: {group: configdeployment, optional: [deploymentUnits.dependencies]}
fields:
  deployment_units.deployment: {ref: true}
  labels: {}
