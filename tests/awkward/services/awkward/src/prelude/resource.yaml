kind: AwkwardPrelude
message: awkward.v1.Prelude
