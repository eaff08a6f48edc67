kind: EdgeNetworkSubnet
message: google.cloud.edgenetwork.v1.Subnet
crd: {flatStatus: true, version: v1beta1}
identity: {legacyStatusField: name}
methods:
  update: false
fields:
  network: {ref: {kind: EdgeNetworkNetwork, expand: "projects/{project}/locations/{location}/zones/{zone}/networks/{network}"}}
status: {name: {}}
