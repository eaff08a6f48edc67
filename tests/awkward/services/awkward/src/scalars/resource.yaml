kind: AwkwardScalars
message: awkward.v1.Scalars
