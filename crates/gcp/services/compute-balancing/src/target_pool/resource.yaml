# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeTargetPool
message: google.cloud.compute.v1.TargetPool
presets: [selfLinked]
methods:
  routes:
    - fields: [backup_pool, failover_ratio]
      name: SetBackup
      request: {target_reference_resource.target: {field: backup_pool}}
fields:
  backup_pool: {name: backupTargetPoolRef, ref: {kind: ComputeTargetPool}}
  health_checks:
    choices:
      - name: httpHealthCheckRef
        ref: {kind: ComputeHTTPHealthCheck, expand: "projects/{project}/global/httpHealthChecks/{check}"}
    resourceName: true
  instances: {name: instances, ref: {kind: ComputeInstance}}
  security_policy: {ref: {kind: ComputeSecurityPolicy}}
