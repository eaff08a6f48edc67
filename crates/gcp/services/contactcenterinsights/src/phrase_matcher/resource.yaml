kind: CCInsightsPhraseMatcher
message: google.cloud.contactcenterinsights.v1.PhraseMatcher
acronyms: [ID]
