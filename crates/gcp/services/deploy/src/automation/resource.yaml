kind: CloudDeployAutomation
message: google.cloud.deploy.v1.Automation
crd: {group: clouddeploy}
acronyms: [ID]
identity: {variables: {location: {}, project: {}}}
fields:
  rules.promote_release_rule.destination_target_id: {name: destinationTargetRef, ref: {format: "{id}", kind: CloudDeployTarget}}
  rules.timed_promote_release_rule.destination_target_id: {name: destinationTargetRef, ref: {format: "{id}", kind: CloudDeployTarget}}
  selector.targets.id: {name: targetRef, ref: {format: "{id}", kind: CloudDeployTarget}}
  service_account: {ref: {kind: IAMServiceAccount}}
  rules: {unordered: true}
status: {etag: {}}
