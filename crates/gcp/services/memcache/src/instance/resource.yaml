kind: MemcacheInstance
message: google.cloud.memcache.v1.Instance
crd: {flatStatus: true, version: v1beta1}
identity: {variables: {location: {name: region}}}
mask: {only: [display_name, labels, maintenance_policy, node_count]}
fields:
  authorized_network: {name: networkRef, ref: {kind: ComputeNetwork, expand: "projects/{project}/global/networks/{network}"}}
  instance_messages: {outputOnly: true}
  parameters: {name: memcacheParameters}
  zones: {unordered: true}
status: {maintenance_schedule: {type: list}}
extraFields:
  spec.maintenancePolicy.createTime: {ignored: the service sets it}
  spec.maintenancePolicy.updateTime: {ignored: the service sets it}
  spec.memcacheParameters.id: {ignored: the service sets it}
