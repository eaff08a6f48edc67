kind: VMwareEnginePrivateCloud
message: google.cloud.vmwareengine.v1.PrivateCloud
acronyms: [CIDR, ID, IP]
mask: {only: [description]}
fields:
  management_cluster.node_type_configs: {entries: {key: nodeTypeID}}
