kind: IAMWorkforcePool
message: google.cloud.workforcepools.v1.WorkforcePool
crd: {flatStatus: true, group: iam, version: v1beta1}
identity: {legacyStatusField: selfLink}
fields:
  parent: {name: organizationRef, required: true, ref: {expand: "organizations/{organization}"}}
status: {name: {name: selfLink}}
