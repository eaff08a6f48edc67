kind: RunService
message: google.cloud.run.v2.Service
crd: {flatStatus: true, version: v1beta1}
health: {category: workload, field: terminal_condition.state}
mockValues: {uri: "https://{id}-{projectNumber}.{location}.run.app"}
fields:
  launch_stage: {readsAs: {ALPHA: [BETA, GA], BETA: [GA]}}
  template.containers: {listKey: [name, image]}
  template.containers.env.value_source.secret_key_ref.version: {ref: {kind: SecretManagerSecretVersion, format: "{id}"}}
  template.containers.resources.limits: {serviceKeys: [cpu, memory]}
  template.revision: {ref: false}
  template.service_account: {ref: {kind: IAMServiceAccount}}
  template.volumes.cloud_sql_instance.instances: {name: instances, ref: {kind: SQLInstance}}
  template.volumes.secret.items.version: {ref: {kind: SecretManagerSecretVersion, format: "{id}"}}
  template.volumes.secret.secret: {ref: {kind: SecretManagerSecret}}
  template.vpc_access.network_interfaces.network: {ref: {kind: ComputeNetwork}}
  template.vpc_access.network_interfaces.subnetwork: {ref: {kind: ComputeSubnetwork}}
  traffic.revision: {ref: false}
status: {etag: {}}
