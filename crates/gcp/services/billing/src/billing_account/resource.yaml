kind: BillingAccount
message: google.cloud.billing.v1.BillingAccount
mask: {only: [display_name]}
status: {currency_code: {}, master_billing_account: {}, name: {}}
extraFields:
  spec.parentRef: {ignored: the service sets it, type: ref}
