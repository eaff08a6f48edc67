# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: DNSManagedZone
message: google.cloud.dns.v1.ManagedZone
crd: {version: v1beta1}
methods:
  # Its operations cannot report a failure, so the read after a write decides.
  operation: false
  extra: [ListResourceRecordSets, DeleteResourceRecordSet]
fields:
  description: {createDefault: Managed by krmgen}
  dns_name: {immutable: true, required: true}
  # Config Connector's manifests may state these two.
  dnssec_config.kind: {outputOnly: false}
  dnssec_config.default_key_specs.kind: {outputOnly: false}
  dnssec_config: {onRemove: keep, because: 'a zone whose registrar has its key stops resolving without DNSSEC; set `state: "off"`'}
  dnssec_config.default_key_specs: {listKey: [key_type], onRemove: keep}
  forwarding_config.target_name_servers: {unordered: true}
  name_server_set: {immutable: true}
  peering_config.target_network.network_url: &network
    name: networkRef
    ref:
      kind: ComputeNetwork
      expand: "projects/{project}/global/networks/{network}"
      format: "https://www.googleapis.com/compute/v1/{name}"
  private_visibility_config.gke_clusters: {unordered: true}
  private_visibility_config.gke_clusters.gke_cluster_name: {name: gkeClusterNameRef, ref: {kind: ContainerCluster}}
  private_visibility_config.networks: {unordered: true}
  private_visibility_config.networks.network_url: *network
  reverse_lookup_config: {name: reverseLookup, type: boolean, immutable: true}
  service_directory_config: {immutable: true}
  service_directory_config.namespace.namespace_url: {resourceName: true}
  visibility: {immutable: true}
  # The document does not say what only the service sets.
  creation_time: &output {outputOnly: true}
  id: {outputOnly: true, name: managedZoneId, type: integer}
  name_servers: *output
  peering_config.target_network.deactivate_time: *output
  service_directory_config.namespace.deletion_time: *output
