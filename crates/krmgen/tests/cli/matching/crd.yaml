apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: stores.logistics.example.com}
spec:
  group: logistics.example.com
  names: {kind: LogisticsStore, plural: stores, shortNames: [ls]}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema: &schema
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            required: [region]
            properties:
              region: &string {type: string}
              projectRef: &ref {type: object, properties: {name: *string, namespace: *string, external: *string}}
              dockID: *string
              numAisles: &integer {type: integer}
              maxWeight: *string
              degrees: *integer
              routeRef: *ref
              keeperRef: *ref
              alarm: *string
              doorCode:
                type: object
                properties:
                  value: *string
                  valueFrom:
                    type: object
                    properties:
                      secretKeyRef: {type: object, required: [name, key], properties: {name: *string, key: *string}}
              bays: {type: array, items: {type: object, properties: {name: *string, width: *integer}}}
              plan: {type: object, x-kubernetes-preserve-unknown-fields: true}
              sealed: {type: boolean}
              owner: {type: object, properties: {personRef: *ref, teamRef: *ref}}
              skipInspection: {type: boolean}
              address: *string
              mascot: *string
          status:
            type: object
            properties:
              selfLink: *string
              address: *string
              rating: *integer
  - {name: v1beta1, served: true, storage: false, schema: *schema}
