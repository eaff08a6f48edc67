apiVersion: iam.cnrm.cloud.google.com/v1beta1
kind: IAMPolicyMember
metadata: {name: robot-views}
spec:
  role: roles/viewer
  memberFrom: {serviceAccountRef: {name: team-robot}}
  resourceRef: {kind: Project, name: team-prod}
---
apiVersion: resourcemanager.cnrm.cloud.google.com/v1beta1
kind: Project
metadata: {name: team-prod}
spec: {name: Team, folderRef: {name: team}}
---
apiVersion: iam.cnrm.cloud.google.com/v1beta1
kind: IAMServiceAccount
metadata:
  name: team-robot
  annotations: {cnrm.cloud.google.com/project-id: team-prod}
---
apiVersion: resourcemanager.cnrm.cloud.google.com/v1beta1
kind: Folder
metadata: {name: team}
spec: {displayName: Team, organizationRef: {external: "7"}}
