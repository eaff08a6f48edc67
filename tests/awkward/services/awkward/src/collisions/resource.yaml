kind: AwkwardCollisions
message: awkward.v1.Collisions
