kind: SpannerInstanceConfig
message: google.spanner.admin.instance.v1.InstanceConfig
crd: {group: spanner}
fields: {labels: {}}
