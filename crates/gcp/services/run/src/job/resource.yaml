kind: RunJob
message: google.cloud.run.v2.Job
crd:
  flatStatus: true
  optional: [template.template, template.template.containers.env.name, template.template.containers.env.valueSource.secretKeyRef.secretRef, template.template.containers.image, template.template.containers.livenessProbe.httpGet.httpHeaders.name, template.template.containers.startupProbe.httpGet.httpHeaders.name, template.template.containers.volumeMounts.mountPath, template.template.containers.volumeMounts.name, template.template.volumes.name, template.template.volumes.secret.items.path, template.template.volumes.secret.secretRef]
  version: v1beta1
identity: {variables: {location: {default: global}}}
fields:
  template.template.service_account: {ref: {kind: IAMServiceAccount}}
  template.template.volumes.cloud_sql_instance.instances: {ref: {kind: SQLInstance}}
  template.template.volumes.gcs.bucket: {ref: {kind: StorageBucket}}
  template.template.volumes.secret.items.version: {ref: {kind: SecretManagerSecretVersion, format: "{id}"}}
  template.template.volumes.secret.secret: {ref: {kind: SecretManagerSecret}}
  template.template.vpc_access.network_interfaces.network: {ref: {kind: ComputeNetwork}}
  template.template.vpc_access.network_interfaces.subnetwork: {ref: {kind: ComputeSubnetwork}}
  template.template.containers.env.value_source.secret_key_ref.version: {ref: {kind: SecretManagerSecretVersion, format: "{id}"}}
  template.template.containers.resources.limits: {serviceKeys: [cpu, memory]}
  launch_stage: {readsAs: {ALPHA: [BETA, GA], BETA: [GA]}}
status:
  etag: {}
  latest_created_execution: {type: list}
  terminal_condition: {type: list}
extraFields: {status.lastModifiedCookie: {}}
