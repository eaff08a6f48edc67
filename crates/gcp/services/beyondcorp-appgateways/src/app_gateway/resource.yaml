kind: BeyondCorpAppGateway
message: google.cloud.beyondcorp.appgateways.v1.AppGateway
crd: {flatStatus: true, group: beyondcorp, optional: [hostType, type]}
identity: {variables: {location: {name: region}}}
