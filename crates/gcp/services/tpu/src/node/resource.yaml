kind: TPUVirtualMachine
message: google.cloud.tpu.v2.Node
crd: {optional: [acceleratorConfig.topology, acceleratorConfig.type, runtimeVersion]}
acronyms: [ID, IP, IPs]
mask: {only: [description, labels, metadata, network_config, tags], descend: [network_config]}
fields:
  NetworkConfig.network: {ref: {kind: ComputeNetwork}}
  NetworkConfig.subnetwork: {ref: {kind: ComputeSubnetwork}}
  health: {outputOnly: true}
  service_account.email: {name: serviceAccountRef, ref: {kind: IAMServiceAccount}}
