regionalEndpoint: "{location}-aiplatform.googleapis.com"
defaults:
  labels: {serviceKeys: ["aiplatform.googleapis.com/*"]}
