kind: LoggingLogExclusion
message: google.logging.v2.LogExclusion
crd: {flatStatus: true, version: v1beta1}
identity: {fields: {name: id}, variables: {billing_account: {ref: {kind: BillingAccount}}}}
