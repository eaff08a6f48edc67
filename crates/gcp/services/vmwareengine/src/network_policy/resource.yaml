kind: VMwareEngineNetworkPolicy
message: google.cloud.vmwareengine.v1.NetworkPolicy
acronyms: [CIDR, IP]
