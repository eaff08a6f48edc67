domain: example.com
protos:
  paths: [protos]
runtime:
  path: ../..
members: [lives]
