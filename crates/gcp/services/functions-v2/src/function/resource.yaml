kind: CloudFunctions2Function
message: google.cloud.functions.v2.Function
crd: {flatStatus: true, group: cloudfunctions2, optional: [eventTrigger.eventType]}
fields:
  build_config.docker_repository: {ref: false}
  build_config.environment_variables: {serviceKeys: [GOOGLE_NODE_RUN_SCRIPTS]}
  build_config.source: {sentOnlyOnEdit: true}
  build_config.worker_pool: {ref: false}
  event_trigger.event_filters: {unordered: true}
  event_trigger.pubsub_topic: {ref: false}
  kms_key_name: {ref: false}
  service_config.environment_variables: {serviceKeys: [LOG_EXECUTION_ID]}
  service_config.vpc_connector: {ref: false}
status: {environment: {}}
extraFields:
  spec.buildConfig.build: {ignored: the service sets it}
  spec.eventTrigger.trigger: {ignored: the service sets it}
  spec.serviceConfig.gcfUri: {ignored: the service sets it}
  spec.serviceConfig.service: {ignored: the service sets it}
  spec.serviceConfig.uri: {ignored: the service sets it}
