domain: example.com
protos:
  paths: [protos]
runtime:
  path: ../..
members: [scenarios]
externalKinds:
  Garage:
    apiVersion: town.example.org/v1
    resourceType: town.example.org/Garage
    valueFrom: [status.selfLink]
