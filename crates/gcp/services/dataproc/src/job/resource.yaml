kind: DataprocJob
message: google.cloud.dataproc.v1.Job
crd:
  optional: [driverSchedulingConfig.memoryMb, driverSchedulingConfig.vcores, hiveJob.queryList.queries, pigJob.queryList.queries, placement, placement.clusterName, prestoJob.queryList.queries, pysparkJob.mainPythonFileURI, sparkRJob.mainRFileURI, sparkSQLJob.queryList.queries, trinoJob.queryList.queries]
acronyms: [ID, SQL, URI, URIs, URL]
identity:
  variables: {project: {name: parent.projectRef}, region: {default: global, name: parent.location}}
  id: client
  fields: {reference.job_id: id}
  sentAtCreate: true
methods: {create: {name: SubmitJob, request: {project_id: {variable: project}, region: {variable: region}}}}
fields: {labels: {}}
status:
  job_uuid: {name: jobUUid}
extraFields:
  spec.reference.jobID: {unsupported: give the id in spec.resourceID}
health:
  states: {SETUP_DONE: TaskPending, ATTEMPT_FAILURE: TaskRunning, CANCEL_PENDING: TaskRunning, CANCEL_STARTED: TaskRunning}
