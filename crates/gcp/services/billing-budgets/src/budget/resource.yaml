kind: BillingBudgetsBudget
message: google.cloud.billing.budgets.v1.Budget
crd: {group: billingbudgets, version: v1beta1}
identity: {variables: {billing_account: {ref: {kind: BillingAccount}}}}
mask: {descend: [amount, amount.specified_amount, budget_filter, notifications_rule]}
fields:
  budget_filter.labels: {name: labelsValue}
  budget_filter.projects: {name: projects, ref: {kind: Project}, unordered: true}
  budget_filter.subaccounts: {name: subaccounts, ref: true, unordered: true}
  notifications_rule: {name: allUpdatesRule}
  notifications_rule.monitoring_notification_channels: {name: monitoringNotificationChannels, ref: {kind: MonitoringNotificationChannel}, unordered: true}
  notifications_rule.pubsub_topic: {ref: {kind: PubSubTopic}}
  budget_filter.credit_types: {unordered: true}
  budget_filter.resource_ancestors: {unordered: true}
  budget_filter.services: {unordered: true}
  threshold_rules: {unordered: true}
status:
  etag: {moveTo: etag}
extraFields:
  spec.budgetFilter.labels: {type: {"*": {values: [string]}}, description: "Counts only the cost of what has these labels, each with one of its values."}
