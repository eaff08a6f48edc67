apiVersion: iam.cnrm.cloud.google.com/v1beta1
kind: IAMPolicyMember
metadata:
  name: contractor
spec:
  member: user:contractor@example.com
  role: roles/owner
  resourceRef: {kind: Project, external: projects/shop}
