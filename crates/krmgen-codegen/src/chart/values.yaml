# The manager's image, with its tag or digest. Required.
image: @IMAGE@
imagePullPolicy: IfNotPresent
imagePullSecrets: []

# The services whose kinds are installed and reconciled. Empty for all.
services: []

crds:
  # False if something else installs them. They stay when the release is uninstalled.
  install: true
  # release: as part of it. job: from the image, before each install and upgrade. auto: job if a release has no room.
  method: auto

rbac:
  create: true
  # Lets the manager write Secrets and ConfigMaps, for objects that publish outputs.
  outputs: false

serviceAccount:
  create: true
  # By default the Deployment's name.
  name: ""
  annotations: {}
  # For Workload Identity: the email of the Google service account to act as.
  googleServiceAccount: ""

# Flags of `run`. One that is empty is left to its default.
manager:
  # manage, approve, observe or pause
  mode: ""
  # text or json
  logFormat: ""
  # The only namespace to reconcile.
  namespace: ""
  resync: ""
  endpoint: ""
  # google, token-file:PATH, oauth2 or none. The flags for headers, client certificates and OAuth2 go in extraArgs.
  credentials: ""
  caFile: ""
  quotaProject: ""
  impersonateServiceAccount: ""
  # delete or abandon
  deletionPolicy: ""
  # adopt or never
  adoptionPolicy: ""
  # all, or kinds with commas between
  takeOver: ""
  # Such as 10/1h. Further deletions wait for approval.
  maxDeletions: ""

# The content of the file for `--tenants`. Empty to confine no namespace.
tenants: {}

# Where /metrics, /healthz and /readyz are served. On a cluster with only IPv6, the host is "[::]".
listen:
  host: 0.0.0.0
  port: 8080

# Several managers, each with a Deployment and a Lease. Set replicas to 0 before changing these.
shards:
  # They share the namespaces.
  count: 1
  # Or each has the objects of one label selector, such as [tier=gold, tier!=gold].
  selectors: []

# Of each shard, one leads and the others stand by.
replicas: 1
# Lets a drain take one of them at a time.
disruptionBudget: true

monitoring:
  # These two need the Prometheus Operator.
  podMonitor: false
  alerts: false
  # A ConfigMap, for Grafana's sidecar.
  dashboard: false
  # Further labels for all three, such as those by which Prometheus selects them.
  labels: {}
  # The label `job` of the manager's metrics. By default NAMESPACE/NAME.
  job: ""

extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

resources:
  requests:
    cpu: 100m
    memory: 128Mi

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile:
    type: RuntimeDefault

securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
