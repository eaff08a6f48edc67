kind: DataformTeamFolder
message: google.cloud.dataform.v1.TeamFolder
acronyms: [IAM]
