# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: GKEHubMembership
message: google.cloud.gkehub.v1beta1.Membership
crd: {flatStatus: true, group: gkehub, version: v1beta1}
fields:
  endpoint.gke_cluster.resource_link:
    name: resourceRef
    ref:
      kind: ContainerCluster
      valueFrom: [status.selfLink, status.externalRef]
      format: "//container.googleapis.com/{name}"
