kind: NetworkManagementConnectivityTest
message: google.cloud.networkmanagement.v1.ConnectivityTest
acronyms: [API, ID, IP, SQL, URI]
mask: {descend: [source, destination]}
fields:
  Endpoint.CloudRunRevisionEndpoint.uri: {name: runRevisionRef, ref: true}
  Endpoint.cloud_sql_instance: {name: sqlInstance, ref: {format: "{name}", kind: SQLInstance, valueFrom: [status.externalRef, status.selfLink]}}
  Endpoint.forwarding_rule: {name: computeForwardingRuleRef}
  Endpoint.gke_master_cluster: {name: containerClusterRef, ref: {kind: ContainerCluster}}
  Endpoint.instance: {name: computeInstanceRef, ref: {kind: ComputeInstance}}
  Endpoint.network: {name: computeNetworkRef, ref: {kind: ComputeNetwork}}
  Endpoint.project_id: {name: projectRef, ref: {format: "{id}", kind: Project}}
  labels: {}
  related_projects: {name: relatedProjects, ref: {format: "{id}", kind: Project}}
extraFields:
  spec.location: {ignored: it is not a part of the resource's name}
