# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeInstanceGroup
message: google.cloud.compute.v1.InstanceGroup
presets: [selfLinked]
addedFields:
  instances:
    type: strings
    description: The instances in the group.
    read:
      name: ListInstances
      from: items.instance
      request: {instance_groups_list_instances_request_resource.instance_state: {value: ALL}}
fields:
  instances: {name: instances, ref: {kind: ComputeInstance}, sentAfterCreate: true}
  named_ports: {name: namedPort}
  network: {outputOnly: false, ref: {kind: ComputeNetwork}}
