# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: DNSResponsePolicyRule
message: google.cloud.dns.v1.ResponsePolicyRule
identity:
  fields: {rule_name: id}
  variables:
    project: {}
    response_policy: {ref: false}
fields:
  behavior: {onRemove: reset, because: a rule has either this or local data}
  dns_name: {required: true}
  local_data.local_datas: {listKey: [type]}
  local_data.local_datas.routing_policy: {omit: internal, because: local data cannot have one}
  local_data.local_datas.rrdatas: {unordered: true}
  local_data.local_datas.signature_rrdatas: {omit: internal, because: local data is not signed}
