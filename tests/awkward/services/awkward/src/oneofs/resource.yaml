kind: AwkwardOneofs
message: awkward.v1.Oneofs
