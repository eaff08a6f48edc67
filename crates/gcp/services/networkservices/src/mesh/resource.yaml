kind: NetworkServicesMesh
message: google.cloud.networkservices.v1.Mesh
crd: {flatStatus: true, version: v1beta1}
