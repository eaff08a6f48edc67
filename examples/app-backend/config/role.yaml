# All that the operator needs. The test runs it with these rights and no others.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: app-backend
rules:
  - {apiGroups: [platform.example.com], resources: [appbackends], verbs: [get, list, watch, patch]}
  - {apiGroups: [platform.example.com], resources: [appbackends/status], verbs: [patch]}
  - {apiGroups: [platform.example.com], resources: [appbackends/finalizers], verbs: [update]}
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [get]}
  - {apiGroups: [""], resources: [configmaps], verbs: &children [get, list, watch, create, patch, delete]}
  - {apiGroups: [apps], resources: [deployments], verbs: *children}
  - {apiGroups: [pubsub.cnrm.cloud.google.com], resources: [pubsubtopics, pubsubsubscriptions], verbs: *children}
  - {apiGroups: [redis.cnrm.cloud.google.com], resources: [redisinstances], verbs: *children}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: app-backend
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: app-backend}
subjects:
  - {kind: ServiceAccount, name: app-backend, namespace: default}
