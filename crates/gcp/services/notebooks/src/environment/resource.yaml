kind: NotebooksEnvironment
message: google.cloud.notebooks.v1.Environment
crd: {optional: [containerImage.repository, vmImage.project]}
