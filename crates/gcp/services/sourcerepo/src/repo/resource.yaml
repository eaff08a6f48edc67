kind: SourceRepoRepository
message: google.cloud.sourcerepo.v1.Repo
crd: {flatStatus: true, version: v1beta1}
identity: {id: client, idForm: path, patterns: ["projects/{project}/repos/{repository}"]}
mockValues: {url: "https://source.developers.google.com/p/{project}/r/{id}"}
fields:
  mirror_config: {outputOnly: true}
  pubsub_configs: {name: pubsubConfigs, entries: {key: topicRef, ref: {kind: PubSubTopic, expand: "projects/{project}/topics/{topic}"}}, sentAfterCreate: true}
  pubsub_configs.service_account_email: {name: serviceAccountRef, ref: {kind: IAMServiceAccount}}
  pubsub_configs.topic: {omit: internal, because: it repeats the entry's key}
  size: {outputOnly: true}
  url: {outputOnly: true}
