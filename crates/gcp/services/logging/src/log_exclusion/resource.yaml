kind: LoggingLogExclusion
message: google.logging.v2.LogExclusion
crd: {flatStatus: true, version: v1beta1}
identity: {variables: {billing_account: {ref: {kind: BillingAccount}}}}
