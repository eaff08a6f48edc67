kind: AwkwardComments
message: awkward.v1.Comments
