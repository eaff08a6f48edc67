kind: OSConfigGuestPolicy
message: google.cloud.osconfig.v1beta.GuestPolicy
crd:
  flatStatus: true
  group: osconfig
  optional: [assignment, packageRepositories.apt.components, packages.name, recipes.artifacts.id, recipes.installSteps.archiveExtraction.artifactId, recipes.installSteps.archiveExtraction.type, recipes.installSteps.dpkgInstallation.artifactId, recipes.installSteps.fileCopy.artifactId, recipes.installSteps.fileCopy.destination, recipes.installSteps.msiInstallation.artifactId, recipes.installSteps.rpmInstallation.artifactId, recipes.installSteps.scriptRun.script, recipes.name, recipes.updateSteps.archiveExtraction.artifactId, recipes.updateSteps.archiveExtraction.type, recipes.updateSteps.dpkgInstallation.artifactId, recipes.updateSteps.fileCopy.artifactId, recipes.updateSteps.fileCopy.destination, recipes.updateSteps.msiInstallation.artifactId, recipes.updateSteps.rpmInstallation.artifactId, recipes.updateSteps.scriptRun.script]
  version: v1beta1
fields:
  assignment: {required: false}
  assignment.instances: {name: instances, ref: {kind: ComputeInstance}}
  recipes.artifacts.gcs.bucket: {ref: {kind: StorageBucket}}
status: {etag: {}}
