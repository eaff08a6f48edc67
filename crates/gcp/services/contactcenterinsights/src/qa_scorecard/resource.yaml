kind: CCInsightsQAScorecard
message: google.cloud.contactcenterinsights.v1.QaScorecard
