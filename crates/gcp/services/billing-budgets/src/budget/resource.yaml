kind: BillingBudgetsBudget
message: google.cloud.billing.budgets.v1.Budget
crd: {group: billingbudgets, version: v1beta1}
identity: {variables: {billing_account: {ref: {kind: BillingAccount}}}}
fields:
  budget_filter.labels: {name: labelsValue}
  budget_filter.projects: {name: projects, ref: {kind: Project}}
  budget_filter.subaccounts: {name: subaccounts, ref: true}
  notifications_rule: {name: allUpdatesRule}
  notifications_rule.monitoring_notification_channels: {name: monitoringNotificationChannels, ref: {kind: MonitoringNotificationChannel}}
  notifications_rule.pubsub_topic: {ref: {kind: PubSubTopic}}
status:
  etag: {moveTo: etag}
extraFields:
  spec.budgetFilter.labels: {type: {"*": {values: [string]}}, unsupported: no field of the API is known to take it}
