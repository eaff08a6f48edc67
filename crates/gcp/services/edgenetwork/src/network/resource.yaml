kind: EdgeNetworkNetwork
message: google.cloud.edgenetwork.v1.Network
crd: {flatStatus: true, version: v1beta1}
identity: {legacyStatusField: name}
status: {name: {}}
