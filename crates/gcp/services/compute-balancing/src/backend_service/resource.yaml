# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeBackendService
message: google.cloud.compute.v1.BackendService
presets: [selfLinked]
acronyms: [TLS]
identity: {variables: {region: {required: true}}}
fields:
  backends: {name: backend, listKey: [group]}
  backends.group:
    moveTo: backend.group.instanceGroupRef
    ref: {kind: ComputeInstanceGroup, format: &link "https://www.googleapis.com/compute/v1/{name}"}
    also: [{moveTo: backend.group.networkEndpointGroupRef, ref: {kind: ComputeNetworkEndpointGroup, format: *link}}]
    because: it takes only a whole URL
  connection_draining.draining_timeout_sec: {moveTo: connectionDrainingTimeoutSec}
  custom_request_headers: {unordered: true}
  custom_response_headers: {unordered: true}
  edge_security_policy: {ref: {kind: ComputeSecurityPolicy}}
  enable_c_d_n: {name: enableCdn}
  health_checks:
    choices:
      - name: httpHealthCheckRef
        ref: {kind: ComputeHTTPHealthCheck, expand: "projects/{project}/global/httpHealthChecks/{check}"}
      - name: healthCheckRef
        ref: {kind: ComputeHealthCheck, expand: "projects/{project}/global/healthChecks/{check}"}
    resourceName: true
  iap.enabled: {default: true}
  iap.oauth2_client_id: {also: [{ref: true}]}
  network: {ref: {kind: ComputeNetwork}}
  security_policy:
    expand: "projects/{project}/regions/{region}/securityPolicies/{policy}"
    also: [{ref: {kind: ComputeSecurityPolicy}}]
  security_settings.client_tls_policy:
    ref: {kind: NetworkSecurityClientTLSPolicy, format: "//networksecurity.googleapis.com/{name}"}
status: {fingerprint: {}, id: {also: [{name: generatedId}]}}
extraFields:
  spec.circuitBreakers.connectTimeout: {type: {nanos: integer, seconds: integer}, unsupported: only the beta API has it}
  spec.iap.oauth2ClientSecretSha256: {ignored: the service sets it}
