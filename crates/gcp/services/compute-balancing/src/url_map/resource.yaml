# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeURLMap
message: google.cloud.compute.v1.UrlMap
presets: [selfLinked]
identity: {variables: {region: {required: true}}}
fields:
  CustomErrorResponsePolicy.error_response_rules: {name: errorResponseRule}
  CustomErrorResponsePolicy.error_service: {ref: {kind: ComputeBackendBucket}}
  default_service:
    also: [{moveTo: defaultService.backendServiceRef, ref: {kind: ComputeBackendService}}]
    moveTo: defaultService.backendBucketRef
    ref: {kind: ComputeBackendBucket}
  Duration.seconds: {type: string}
  host_rules: {name: hostRule, unordered: true}
  host_rules.hosts: {unordered: true}
  path_matchers: {name: pathMatcher}
  path_matchers.default_service:
    also: [{moveTo: pathMatcher.defaultService.backendServiceRef, ref: {kind: ComputeBackendService}}]
    moveTo: pathMatcher.defaultService.backendBucketRef
    ref: {kind: ComputeBackendBucket}
  path_matchers.path_rules: {name: pathRule}
  path_matchers.path_rules.service:
    also: [{moveTo: pathMatcher.pathRule.service.backendServiceRef, ref: {kind: ComputeBackendService}}]
    moveTo: pathMatcher.pathRule.service.backendBucketRef
    ref: {kind: ComputeBackendBucket}
  RequestMirrorPolicy.backend_service: {ref: {kind: ComputeBackendService}}
  tests: {name: test}
  tests.expected_output_url: {name: expectedOutputURL}
  tests.service:
    also: [{moveTo: test.service.backendServiceRef, ref: {kind: ComputeBackendService}}]
    moveTo: test.service.backendBucketRef
    ref: {kind: ComputeBackendBucket}
  WeightedBackendService.backend_service: {ref: {kind: ComputeBackendService}}
status: {fingerprint: {}, id: {also: [{name: mapId}]}}
