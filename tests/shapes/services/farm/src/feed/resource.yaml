kind: FarmFeed
message: example.farm.v1.Feed
methods:
  update:
    request: {reason: none}
