kind: AwkwardProto2
message: awkward.v1.Proto2
