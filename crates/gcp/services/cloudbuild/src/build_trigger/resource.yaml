kind: CloudBuildTrigger
message: google.cloud.cloudbuild.v1.BuildTrigger
crd:
  optional: [bitbucketServerTriggerConfig.bitbucketServerConfigResourceRef, bitbucketServerTriggerConfig.projectKey, bitbucketServerTriggerConfig.repoSlug, build.source.repoSource.repoRef, build.source.storageSource.object, build.step, build.step.name, triggerTemplate.repoRef, webhookConfig.secretRef]
  version: v1beta1
identity: {id: client, fields: {name: id}, sentAtCreate: true, variables: {location: {default: global}}}
addedFields:
  trigger_id: {description: The id that the service assigned., lastSegmentOf: id}
methods:
  get: {request: {project_id: {variable: project}, trigger_id: id}}
  list: {request: {project_id: {variable: project}}}
  create: {request: {project_id: {variable: project}}}
  update: {request: {project_id: {variable: project}, trigger_id: id}}
  delete: {request: {project_id: {variable: project}, trigger_id: id}}
mockValues: {id: "{number}"}
fields:
  RepoSource.repo_name: {ref: {kind: SourceRepoRepository, valueFrom: [spec.resourceID, metadata.name]}}
  bitbucket_server_trigger_config.bitbucket_server_config_resource: {ref: true}
  build.available_secrets.secret_manager.version_name: {ref: {kind: SecretManagerSecretVersion}}
  build.logs_bucket: {ref: {kind: StorageBucket, valueFrom: [status.url], format: "gs://{name}"}}
  build.secrets: {name: secret}
  build.secrets.kms_key_name: {ref: {kind: KMSCryptoKey}}
  build.source.storage_source.bucket: {ref: {kind: StorageBucket}}
  build.source.storage_source.generation: {type: string}
  build.steps: {name: step}
  git_file_source.bitbucket_server_config: {ref: true}
  git_file_source.github_enterprise_config: {ref: true}
  git_file_source.repository: {ref: true}
  github.enterprise_config_resource_name: {name: enterpriseConfigResourceNameRef, ref: true}
  pubsub_config.service_account_email: {name: serviceAccountRef, ref: {kind: IAMServiceAccount}}
  pubsub_config.topic: {ref: {kind: PubSubTopic, expand: "projects/{project}/topics/{topic}"}}
  resource_name: {outputOnly: true}
  service_account: {ref: {kind: IAMServiceAccount, expand: "projects/{project}/serviceAccounts/{account}"}}
  source_to_build.bitbucket_server_config: {ref: true}
  source_to_build.github_enterprise_config: {ref: true}
  source_to_build.repository: {ref: true}
  trigger_id: {moveTo: triggerId}
  webhook_config.secret: {ref: {kind: SecretManagerSecretVersion}}
status: {create_time: {also: [{moveTo: createTime}]}}
extraFields:
  spec.build.artifacts.objects.timing: {ignored: the service sets it, type: [{endTime: string, startTime: string}]}
  spec.build.step.timing: {ignored: the service sets it}
  spec.pubsubConfig.subscription: {ignored: the service sets it}
