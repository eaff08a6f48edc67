regionalEndpoint: "{location}-contactcenterinsights.googleapis.com"
