kind: NetworkServicesTCPRoute
message: google.cloud.networkservices.v1.TcpRoute
crd: {flatStatus: true, version: v1beta1}
fields:
  gateways: {name: gateways}
  meshes: {name: meshes}
