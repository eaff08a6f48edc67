kind: FarmVisit
message: example.farm.v1.Visit
