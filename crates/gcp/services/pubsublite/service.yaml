regionalEndpoint: "{location:region}-pubsublite.googleapis.com"
