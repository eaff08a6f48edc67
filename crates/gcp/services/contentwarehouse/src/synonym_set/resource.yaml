kind: ContentWarehouseSynonymSet
message: google.cloud.contentwarehouse.v1.SynonymSet
identity: {id: client}
extraFields:
  status.observedState: {type: json}
