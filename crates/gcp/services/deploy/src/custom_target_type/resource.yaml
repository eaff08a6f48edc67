kind: CloudDeployCustomTargetType
message: google.cloud.deploy.v1.CustomTargetType
crd:
  group: clouddeploy
  optional: [customActions.deployAction, customActions.includeSkaffoldModules.git.repo, customActions.includeSkaffoldModules.googleCloudBuildRepo.repositoryRef, customActions.includeSkaffoldModules.googleCloudStorage.source]
acronyms: [ID]
fields:
  custom_actions.include_skaffold_modules.google_cloud_build_repo.repository: {ref: true}
