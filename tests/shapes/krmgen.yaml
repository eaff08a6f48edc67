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
presets:
  titled:
    crd: {categories: [market]}
    fields:
      Offer.title: {validate: {maxLength: 10}}
standalone:
  output: scenarios/tests/scenarios/api
  kinds:
    Auction:
      specMessage: example.market.v1.Offer
      statusMessage: example.market.v1.Outcome
      presets: [titled]
      messages:
        Offer:
          rules: [{rule: "!has(self.price) || self.price > 0", message: nothing is free}]
      fields:
        spec.lots: {preserveUnknownFields: true}
        spec.barn: {ref: {kind: FarmBarn}}
        spec.currency: {immutable: true}
        status.sold: {name: soldLot}
    Lot:
      message: example.market.v1.Lot
    Market:
      message: example.market.v1.Market
      crd: {clusterScoped: true}
