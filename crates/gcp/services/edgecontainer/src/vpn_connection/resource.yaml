kind: EdgeContainerVpnConnection
message: google.cloud.edgecontainer.v1.VpnConnection
crd: {flatStatus: true, version: v1beta1}
fields:
  cluster: {ref: {kind: EdgeContainerCluster, expand: "projects/{project}/locations/{location}/clusters/{cluster}"}}
status: {details: {type: list}, details.cloud_router: {type: list}}
