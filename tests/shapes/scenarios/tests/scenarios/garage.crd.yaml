# A kind that another controller owns. With no status subresource, a test can play that controller by applying.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: garages.town.example.org
spec:
  group: town.example.org
  names: {kind: Garage, plural: garages}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
