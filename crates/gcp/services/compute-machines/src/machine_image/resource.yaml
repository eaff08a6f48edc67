# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeMachineImage
message: google.cloud.compute.v1.MachineImage
presets: [selfLinked]
crd: {version: v1alpha1}
fields: {source_instance: {ref: {kind: ComputeInstance}}}
status: {storage_locations: {}}
