crds: {install: false}
serviceAccount: {create: false, name: theirs}
manager: {mode: observe, credentials: "token-file:/run/token/value", quotaProject: acme}
listen: {host: "[::]", port: 9000}
tenants:
  platform: {}
  "*": {within: []}
replicas: 2
extraArgs: [--workers=4]
extraEnv: [{name: RUST_LOG, value: debug}]
extraVolumes: [{name: token, secret: {secretName: token}}]
extraVolumeMounts: [{name: token, mountPath: /run/token}]
imagePullSecrets: [{name: registry}]
podAnnotations: {prometheus.io/scrape: "true"}
podLabels: {team: platform}
nodeSelector: {pool: system}
tolerations: [{key: system, operator: Exists}]
priorityClassName: high
