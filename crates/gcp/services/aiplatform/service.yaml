regionalEndpoint: "{location}-aiplatform.googleapis.com"
