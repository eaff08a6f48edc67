kind: CloudTalentSolutionCompany
message: google.cloud.talent.v4.Company
crd: {group: cloudtalentsolution}
acronyms: [ID, URI]
identity: {variables: {tenant: {ref: false}}}
