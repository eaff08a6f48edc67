kind: SpannerBackupSchedule
message: google.spanner.admin.database.v1.BackupSchedule
crd:
  group: spanner
  optional: [encryptionConfig.encryptionType, spannerDatabaseRef, spec.cronSpec.text]
  otherVersions: [v1alpha1]
  version: v1beta1
identity: {variables: {database: {name: spannerDatabaseRef, ref: {kind: SpannerDatabase}}}}
mask: {leaves: [spec]}
status:
  spec.cron_spec: {moveTo: observedState.cronSpec}
