kind: VMwareEngineNetworkPolicy
message: google.cloud.vmwareengine.v1.NetworkPolicy
acronyms: [CIDR, IP]
fields:
  vmware_engine_network: {immutable: true}
