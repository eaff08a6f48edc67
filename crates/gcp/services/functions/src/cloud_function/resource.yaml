kind: CloudFunctionsFunction
message: google.cloud.functions.v1.CloudFunction
crd: {flatStatus: true, group: cloudfunctions, version: v1beta1}
identity: {variables: {location: {name: region}}, id: client}
health: {category: workload, states: {DEPLOY_IN_PROGRESS: Updating, DELETE_IN_PROGRESS: Updating, OFFLINE: Failing}}
mockValues: {version_id: "1"}
fields:
  event_trigger.failure_policy.retry: {moveTo: eventTrigger.failurePolicy, type: boolean}
  event_trigger.resource: {ref: {kind: PubSubTopic, otherKinds: [StorageBucket], expand: "projects/{project}/buckets/{bucket}"}}
  service_account_email: {name: serviceAccountRef, ref: {kind: IAMServiceAccount}}
  vpc_connector: {ref: {kind: VPCAccessConnector}}
