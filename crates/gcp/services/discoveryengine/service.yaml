regionalEndpoint: "{location}-discoveryengine.googleapis.com"
