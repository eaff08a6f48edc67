kind: LoggingLogBucket
message: google.logging.v2.LogBucket
crd: {flatStatus: true, version: v1beta1}
identity: {variables: {billing_account: {ref: {kind: BillingAccount}}}}
methods: {undelete: true}
softDelete: {field: lifecycle_state, values: [DELETE_REQUESTED]}
fields:
  analytics_enabled: {name: enableAnalytics}
