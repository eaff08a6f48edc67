kind: AwkwardMaps
message: awkward.v1.Maps
