regionalEndpoint: "{location}-speech.googleapis.com"
