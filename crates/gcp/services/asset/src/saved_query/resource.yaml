kind: AssetSavedQuery
message: google.cloud.asset.v1.SavedQuery
crd: {otherVersions: [v1alpha1], version: v1beta1}
fields:
  labels: {}
  content.iam_policy_analysis_query.scope: {resourceName: true}
