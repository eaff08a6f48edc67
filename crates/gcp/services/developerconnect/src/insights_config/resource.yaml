kind: DevConnectInsightsConfig
message: google.cloud.developerconnect.v1.InsightsConfig
crd:
  optional: [artifactConfigs.googleArtifactAnalysis.projectID, artifactConfigs.googleArtifactRegistry.artifactRegistryPackage, artifactConfigs.googleArtifactRegistry.projectID, artifactConfigs.uri]
acronyms: [ID]
fields:
  app_hub_application: {ref: {kind: AppHubApplication}}
  projects.project_ids: {resourceName: true}
  projects: {createDefault: {projectIds: ["{project}"]}}
status: {state: {}}
