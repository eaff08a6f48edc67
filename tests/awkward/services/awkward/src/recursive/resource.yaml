kind: AwkwardRecursive
message: awkward.v1.Recursive
