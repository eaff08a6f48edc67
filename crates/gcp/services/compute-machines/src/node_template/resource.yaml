# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeNodeTemplate
message: google.cloud.compute.v1.NodeTemplate
presets: [selfLinked]
labels: {field: node_affinity_labels}
