# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: DNSPolicy
message: google.cloud.dns.v1.Policy
crd: {version: v1beta1}
methods:
  extra: [ReplacePolicy]
fields:
  alternative_name_server_config.target_name_servers: {unordered: true}
  description: {createDefault: Managed by krmgen}
  id: {outputOnly: true}
  networks: {unordered: true}
  networks.network_url:
    name: networkRef
    ref:
      kind: ComputeNetwork
      expand: "projects/{project}/global/networks/{network}"
      format: "https://www.googleapis.com/compute/v1/{name}"
