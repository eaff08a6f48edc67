kind: LoggingLogView
message: google.logging.v2.LogView
crd: {flatStatus: true, optional: [location], version: v1beta1}
identity:
  variables: {billing_account: {ref: {kind: BillingAccount}}, bucket: {ref: {kind: LoggingLogBucket}}, folder: {}, location: {}, organization: {}, project: {}}
