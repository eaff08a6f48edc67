kind: CCInsightsView
message: google.cloud.contactcenterinsights.v1.View
identity: {id: server}
