apiVersion: iam.cnrm.cloud.google.com/v1beta1
kind: IAMPartialPolicy
metadata: {name: viewers}
spec:
  resourceRef: {kind: Project, external: projects/shop}
  bindings:
    - role: roles/viewer
      members: [{member: allUsers}, {member: admins-group}]
