kind: AwkwardWellKnown
message: awkward.v1.WellKnown
