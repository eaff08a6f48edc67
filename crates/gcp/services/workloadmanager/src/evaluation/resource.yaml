kind: WorkloadManagerEvaluation
message: google.cloud.workloadmanager.v1.Evaluation
acronyms: [ID]
fields: {labels: {}}
extraFields:
  spec.resourceFilter.scopeRefs: {type: [{}], description: Where to look. Each element has one of the three references.}
  spec.resourceFilter.scopeRefs.projectRef: {ref: {kind: Project}}
  spec.resourceFilter.scopeRefs.folderRef: {ref: {kind: Folder}}
  spec.resourceFilter.scopeRefs.organizationRef: {ref: {expand: "organizations/{organization}"}}
