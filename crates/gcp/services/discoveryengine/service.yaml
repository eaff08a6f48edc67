regionalEndpoint: "{location}-discoveryengine.googleapis.com"
quotaProject: resource
