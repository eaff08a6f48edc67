kind: GKEHubMembershipBinding
message: google.cloud.gkehub.v1.MembershipBinding
fields: {labels: {}}
