kind: DiscoveryEngineControl
message: google.cloud.discoveryengine.v1.Control
crd:
  optional: [boostAction.dataStoreRef, boostAction.filter, displayName, filterAction.dataStoreRef, filterAction.filter, promoteAction.dataStoreRef, promoteAction.searchLinkPromotion, promoteAction.searchLinkPromotion.title, redirectAction.redirectURI, solutionType]
acronyms: [URI]
identity: {variables: {location: {}, project: {}}}
fields:
  promote_action.search_link_promotion.document: {ref: false}
