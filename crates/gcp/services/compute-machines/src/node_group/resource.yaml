# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeNodeGroup
message: google.cloud.compute.v1.NodeGroup
presets: [selfLinked]
crd: {optional: [initialSize]}
methods:
  create: {request: {initial_node_count: {spec: initialSize}}}
  extra: [google.cloud.resourcemanager.v3.Projects.GetProject]
fields:
  autoscaling_policy: {immutable: true}
  description: {immutable: true}
  maintenance_policy: {immutable: true}
  maintenance_window: {immutable: true}
  node_template: {ref: {kind: ComputeNodeTemplate}}
  share_settings: {immutable: true}
  share_settings.project_map: {entries: {key: idRef, ref: &project {kind: Project, format: "{id}"}}}
  share_settings.project_map.project_id: {name: projectIdRef, ref: *project}
  size: {outputOnly: false, immutable: true}
  status: {outputOnly: true}
