kind: RunWorkerPool
message: google.cloud.run.v2.WorkerPool
crd:
  optional: [template, template.containers.env.name, template.containers.env.valueSource.secretKeyRef.secretRef, template.containers.image, template.containers.livenessProbe.httpGet.httpHeaders.name, template.containers.startupProbe.httpGet.httpHeaders.name, template.containers.volumeMounts.mountPath, template.containers.volumeMounts.name, template.nodeSelector.accelerator, template.volumes.name, template.volumes.secret.items.path, template.volumes.secret.secretRef]
acronyms: [CPU, SQL, URI]
health: {category: workload, field: terminal_condition.state}
fields:
  instance_splits.revision: {ref: false}
  launch_stage: {readsAs: {ALPHA: [BETA, GA], BETA: [GA]}}
  template.containers: {listKey: [name, image]}
  template.containers.env.value_source.secret_key_ref.version: {ref: {kind: SecretManagerSecretVersion, format: "{id}"}}
  template.containers.resources.limits: {serviceKeys: [cpu, memory]}
  template.revision: {ref: false}
  template.service_account: {ref: {kind: IAMServiceAccount}}
  template.volumes.cloud_sql_instance.instances: {ref: {kind: SQLInstance}}
  template.volumes.gcs.bucket: {ref: {kind: StorageBucket}}
  template.volumes.secret.items.version: {ref: {kind: SecretManagerSecretVersion, format: "{id}"}}
  template.volumes.secret.secret: {ref: {kind: SecretManagerSecret}}
  template.vpc_access.network_interfaces.network: {ref: {kind: ComputeNetwork}}
  template.vpc_access.network_interfaces.subnetwork: {ref: {kind: ComputeSubnetwork}}
status: {conditions: {name: observedConditions}, custom_audiences: {}, etag: {}, template.revision: {}}
