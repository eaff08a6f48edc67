# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: DNSResponsePolicy
message: google.cloud.dns.v1.ResponsePolicy
identity:
  fields: {response_policy_name: id}
methods:
  extra: [ReplaceResponsePolicy]
fields:
  description: {createDefault: Managed by krmgen}
  gke_clusters: {unordered: true}
  gke_clusters.gke_cluster_name: {resourceName: true}
  id: {outputOnly: true}
  networks: {unordered: true}
  networks.network_url: {expand: "projects/{project}/global/networks/{network}", resourceName: true}
