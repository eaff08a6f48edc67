kind: AwkwardKeywords
message: awkward.v1.Keywords
