# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeSecurityPolicy
message: google.cloud.compute.v1.SecurityPolicy
presets: [selfLinked]
identity: {variables: {region: {name: region}}}
fields:
  associations: {omit: internal, because: only a folder's or an organization's policy has them}
  recaptcha_options_config.redirect_site_key: {ref: true}
  rules: {name: rule, listKey: [priority], serviceMembers: ["2147483647"]}
  rules.match.config.src_ip_ranges: {unordered: true}
  rules.preconfigured_waf_config.exclusions: {name: exclusion}
  rules.preconfigured_waf_config.exclusions.request_cookies_to_exclude: {name: requestCookie}
  rules.preconfigured_waf_config.exclusions.request_headers_to_exclude: {name: requestHeader}
  rules.preconfigured_waf_config.exclusions.request_query_params_to_exclude: {name: requestQueryParam}
  rules.preconfigured_waf_config.exclusions.request_uris_to_exclude: {name: requestUri}
  SecurityPolicyRulePreconfiguredWafConfigExclusionFieldParams.op: {name: operator}
  SecurityPolicyRulePreconfiguredWafConfigExclusionFieldParams.val: {name: value}
status: {fingerprint: {}}
extraFields:
  spec.adaptiveProtectionConfig.autoDeployConfig:
    type:
      confidenceThreshold: number
      expirationSec: integer
      impactedBaselineThreshold: number
      loadThreshold: number
    unsupported: only the beta API has it
