kind: EdgeContainerCluster
message: google.cloud.edgecontainer.v1.Cluster
crd: {flatStatus: true, version: v1beta1}
methods:
  routes: [{fields: [target_version], name: UpgradeCluster, request: {schedule: {value: IMMEDIATELY}}}]
fields:
  authorization: {immutable: true}
  authorization.admin_users.username: {ref: {kind: IAMServiceAccount}}
  fleet: {immutable: true}
  fleet.project: {ref: {kind: Project, valueFrom: [status.number]}}
  networking.cluster_ipv4_cidr_blocks: {immutable: true}
  networking.services_ipv4_cidr_blocks: {immutable: true}
extraFields:
  spec.controlPlane.remote.nodeLocation: {unsupported: no field of the API is known to take it}
  spec.controlPlaneEncryption.kmsKeyActiveVersion: {ignored: the service sets it}
  spec.controlPlaneEncryption.kmsKeyState: {ignored: the service sets it}
  spec.controlPlaneEncryption.kmsStatus: {ignored: the service sets it, type: [{code: integer, message: string}]}
  spec.fleet.membership: {ignored: the service sets it}
  spec.networking.clusterIpv6CidrBlocks: {type: [string], unsupported: no field of the API is known to take it}
  spec.networking.networkType: {ignored: the service sets it}
  spec.networking.servicesIpv6CidrBlocks: {type: [string], unsupported: no field of the API is known to take it}
