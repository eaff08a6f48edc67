# The generator's goldens: each proto under protos/awkward/v1 is a case, and the committed output is what it must give.
domain: example.com
protos:
  paths: [protos]
runtime:
  path: ../..
members: [faults]
externalKinds:
  Tenant: {apiVersion: tenancy.example.com/v1, resourceType: tenancy.example.com/Tenant}
