kind: CloudSchedulerJob
message: google.cloud.scheduler.v1.Job
crd: {flatStatus: true, group: cloudscheduler, version: v1beta1}
identity: {id: client}
fields:
  app_engine_http_target.headers: {serviceKeys: [Content-Length, Content-Type, User-Agent, "X-CloudScheduler*"]}
  http_target.headers: {serviceKeys: [Content-Length, Content-Type, User-Agent, "X-CloudScheduler*"]}
  http_target.oauth_token.service_account_email: {name: serviceAccountRef, ref: {kind: IAMServiceAccount}}
  http_target.oidc_token.service_account_email: {name: serviceAccountRef, ref: {kind: IAMServiceAccount}}
  pubsub_target.topic_name: {ref: {kind: PubSubTopic, expand: "projects/{project}/topics/{topic}"}}
