kind: SpannerInstanceConfig
message: google.spanner.admin.instance.v1.InstanceConfig
crd: {group: spanner}
mask: {only: [display_name, labels]}
fields:
  labels: {}
  leader_options: {unordered: true}
  replicas: {unordered: true}
