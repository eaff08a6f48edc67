kind: TasksQueue
message: google.cloud.tasks.v2.Queue
crd: {group: cloudtasks}
identity: {variables: {location: {default: global}}}
extraFields:
  spec.appEngineRoutingOverride.host: {ignored: the service sets it}
  spec.rateLimits.maxBurstSize: {ignored: the service sets it, type: integer}
