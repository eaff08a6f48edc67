kind: BeyondCorpClientConnectorService
message: google.cloud.beyondcorp.clientconnectorservices.v1.ClientConnectorService
crd:
  group: beyondcorp
  optional: [egress.peeredVPC.networkVPC, ingress.config.destinationRoutes, ingress.config.destinationRoutes.address, ingress.config.destinationRoutes.netmask, ingress.config.transportProtocol]
acronyms: [VPC]
